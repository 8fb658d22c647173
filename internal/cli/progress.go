package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/headwater-bi/headwater/internal/render"
)

// quietStart is how long work may take before it gets a bar.
const quietStart = 400 * time.Millisecond

// progress shows long work and warnings on standard error. It draws a bar only in a terminal.
type progress struct {
	out         io.Writer
	isTerminal  bool
	began       time.Time
	stage       string
	done, total int64
	bar         *progressbar.ProgressBar
}

func newProgress(out io.Writer) *progress {
	_, isTerminal := terminalWidth(out)
	return &progress{out: out, isTerminal: isTerminal, began: time.Now()}
}

// Progress implements ingest.Watcher.
func (p *progress) Progress(stage string, done, total int64) {
	if !p.isTerminal || time.Since(p.began) < quietStart {
		return
	}
	if total <= 0 || done > total {
		total = -1 // a spinner
	}
	if p.bar == nil || total != p.total || done < p.done {
		p.clear()
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(stage),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(15), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	}
	if stage != p.stage {
		p.bar.Describe(stage)
	}
	p.stage, p.done, p.total = stage, done, total
	_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
}

// Warn implements ingest.Watcher.
func (p *progress) Warn(message string) {
	p.clear()
	fmt.Fprintln(p.out, "warning: "+render.Line(message))
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
