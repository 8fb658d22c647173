package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/render"
)

const (
	// shortWait is not worth a line, and logInterval is how often a log gets one about progress.
	shortWait   = 900 * time.Millisecond
	logInterval = 15 * time.Second
)

// board shows the parts of a collection, which run side by side: as a bar in a terminal, and as lines in a log.
type board struct {
	mu sync.Mutex
	*progress
	parts      map[string]partProgress
	lastLogged time.Time
	// announced holds when each wait that has been reported ends.
	announced map[string]time.Time
}

type partProgress struct {
	unit        string
	done, total int
}

func newBoard(out io.Writer) *board {
	return &board{progress: newProgress(out), parts: map[string]partProgress{}, announced: map[string]time.Time{}}
}

// Progress implements collect.Watcher.
func (b *board) Progress(part, unit string, done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if total == 0 {
		return
	}
	b.parts[part] = partProgress{unit, done, total}
	if b.isTerminal {
		var doneAll, totalAll int64
		for _, p := range b.parts {
			doneAll, totalAll = doneAll+int64(p.done*1000/p.total), totalAll+1000
		}
		b.progress.Progress(b.state(), doneAll, totalAll)
	} else if done == total || time.Since(b.lastLogged) >= logInterval {
		b.lastLogged = time.Now()
		fmt.Fprintln(b.out, describePart(part, b.parts[part]))
	}
}

func describePart(part string, p partProgress) string {
	return fmt.Sprintf("%s: %s of %s", part, answer.Number(p.done), answer.Count(p.total, p.unit))
}

func (b *board) state() string {
	var unfinished []string
	for _, part := range slices.Sorted(maps.Keys(b.parts)) {
		if p := b.parts[part]; p.done < p.total && len(unfinished) < 2 {
			unfinished = append(unfinished, describePart(part, p))
		}
	}
	return strings.Join(unfinished, ", ")
}

// Waiting implements collect.Watcher. Sixteen scans can wait for one quota, and one line speaks for them.
func (b *board) Waiting(w microsoft.Wait) {
	b.mu.Lock()
	defer b.mu.Unlock()
	length := time.Until(w.Until)
	if length < shortWait || w.Until.Before(b.announced[w.What].Add(length/4)) {
		return
	}
	b.announced[w.What] = w.Until
	b.clear()
	line := fmt.Sprintf("%s: waiting %s, until %s, because %s", w.What, length.Round(time.Second), w.Until.Format(time.TimeOnly), w.Why)
	if state := b.state(); state != "" {
		line += " (" + state + ")"
	}
	fmt.Fprintln(b.out, render.Line(line))
}

// Warn implements collect.Watcher.
func (b *board) Warn(message string) { b.say("warning: " + message) }

func (b *board) say(message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clear()
	fmt.Fprintln(b.out, render.Line(message))
}
