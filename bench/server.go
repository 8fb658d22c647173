package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	serverStore = "server-store"
	users       = 50
	// writeEvery makes one request in so many a rating.
	writeEvery = 5
)

var searchWords = []string{"sales", "customer", "margin", "finance", "order", "discount", "region", "inventory", "amount"}

// site is a running server, and the items that its users ask about.
type site struct {
	url             string
	models, reports []string
}

func (b *bench) server() (err error) {
	activity := b.headwater(serverStore, "import", "data/activity")
	if _, err := b.alternate(1, b.importScans(serverStore), activity); err != nil {
		return err
	}
	s, stop, err := b.serve()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	clients := make([]*http.Client, users)
	for i := range clients {
		if clients[i], err = b.signIn(); err != nil {
			return err
		}
	}
	if err := b.idlePages(s, clients[0]); err != nil {
		return err
	}
	return b.busyPages(s, clients)
}

func (b *bench) serve() (s site, stop func() error, err error) {
	items, err := b.rows(serverStore, "list")
	if err != nil {
		return s, nil, err
	}
	for _, item := range items {
		switch item.Kind {
		case "model":
			s.models = append(s.models, item.ID)
		case "report":
			s.reports = append(s.reports, item.ID)
		}
	}
	args := b.headwater(serverStore, "serve", "--listen", "127.0.0.1:0").args
	command := exec.CommandContext(b.ctx, args[0], args[1:]...)
	command.Dir = b.work
	command.Env = append(os.Environ(), "HEADWATER_SERVER_SCHEDULE_INVENTORY=off", "HEADWATER_SERVER_SCHEDULE_ACTIVITY=off")
	stdout, err := command.StdoutPipe()
	if err != nil {
		return s, nil, err
	}
	log, err := command.StderrPipe()
	if err != nil {
		return s, nil, err
	}
	if err := command.Start(); err != nil {
		return s, nil, err
	}
	warm := watchLog(log)
	link, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil || !<-warm {
		return s, nil, errors.Join(errors.New("the server did not get ready"), command.Process.Kill(), command.Wait())
	}
	s.url, _, _ = strings.Cut(link, "/?")
	return s, func() error {
		defer func() { _ = command.Wait() }() // which reports the kill
		return command.Process.Kill()
	}, nil
}

// watchLog passes on the server's complaints, and says once whether it has read the tenant into memory. Until then it is not idle.
func watchLog(log io.Reader) <-chan bool {
	warm := make(chan bool, 1)
	say := func(ok bool) {
		select {
		case warm <- ok:
		default:
		}
	}
	go func() {
		defer say(false)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			line := lines.Text()
			routine := strings.Contains(line, "level=INFO")
			if !routine {
				fmt.Fprintln(os.Stderr, line)
			}
			if strings.Contains(line, "snapshot into memory") {
				say(routine)
			}
		}
	}()
	return warm
}

// signIn gives a user a session and a connection of their own.
func (b *bench) signIn() (*http.Client, error) {
	newLink := b.headwater(serverStore, "token", "link")
	newLink.keepOutput = true
	link, err := newLink.run(b.ctx, b.work)
	if err != nil {
		return nil, err
	}
	jar, _ := cookiejar.New(nil) // it has no way to fail
	client := &http.Client{Jar: jar, Transport: &http.Transport{}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	_, err = fetch(b.ctx, client, strings.TrimSpace(string(link.output)), nil)
	return client, err
}

// fetch times a whole response. With a form it posts.
func fetch(ctx context.Context, client *http.Client, address string, form url.Values) (time.Duration, error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	start := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s", method, request.URL.Path, response.Status)
	}
	return time.Since(start), err
}

// pages returns a search, an item and an impact page. One time in ten the last two are of the largest hub.
func (b *bench) pages(s site, turn int, random *rand.Rand) []string {
	item, model := pick(random, s.reports), pick(random, s.models)
	switch {
	case turn%10 == 0:
		item, model = b.truth.Hubs[0].DatasetID, b.truth.Hubs[0].DatasetID
	case turn%2 == 0:
		item = pick(random, s.models)
	}
	return []string{s.url + "/search?q=" + pick(random, searchWords), s.url + "/items/" + item, s.url + "/impact?item=" + model}
}

func pick(random *rand.Rand, from []string) string { return from[random.IntN(len(from))] }

func percentile95(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*95+99)/100-1]
}

func (b *bench) idlePages(s site, client *http.Client) error {
	random := rand.New(rand.NewPCG(1, 1))
	names := []string{"Search", "Item", "Impact"}
	times := make([][]time.Duration, len(names))
	var peer runs
	for turn := range b.rounds * 20 {
		for i, page := range b.pages(s, turn, random) {
			took, err := fetch(b.ctx, client, page, nil)
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
		if turn%4 == 0 {
			hub, err := b.headwater(serverStore, "impact", b.truth.Hubs[0].DatasetID).run(b.ctx, b.work)
			if err != nil {
				return err
			}
			peer = append(peer, hub)
		}
	}
	usual := median(len(peer), func(i int) float64 { return peer[i].elapsed.Seconds() })
	for i, name := range names {
		slow := percentile95(times[i])
		b.report(name+" page, 95th percentile, against the command's hub impact", runs{{elapsed: slow}}.String(), peer.String(), slow.Seconds()/usual, 2, "×")
	}
	return nil
}

// traffic is what the users met.
type traffic struct {
	mu            sync.Mutex
	reads, writes []time.Duration
	failures      []error
}

func (t *traffic) send(ctx context.Context, client *http.Client, address string, form url.Values) {
	took, err := fetch(ctx, client, address, form)
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err != nil:
		t.failures = append(t.failures, err)
	case form != nil:
		t.writes = append(t.writes, took)
	default:
		t.reads = append(t.reads, took)
	}
}

// busyPages has every user ask without a pause while another process imports the whole tenant under a new name, and then the served tenant's second day.
func (b *bench) busyPages(s site, clients []*http.Client) error {
	var met traffic
	var group sync.WaitGroup
	importing, imported := context.WithCancel(b.ctx)
	for i, client := range clients {
		group.Go(func() {
			random := rand.New(rand.NewPCG(2, uint64(i)))
			for turn := i; importing.Err() == nil; turn++ {
				if random.IntN(writeEvery) == 0 {
					met.send(b.ctx, client, s.url+"/feedback/"+pick(random, s.reports), url.Values{"score": {"4"}})
				} else {
					met.send(b.ctx, client, pick(random, b.pages(s, turn, random)), nil)
				}
			}
		})
	}
	_, err := b.alternate(1,
		b.headwater(serverStore, "import", "data/scans", "--full", "--tenant", "second"),
		b.headwater(serverStore, "import", "data/scans-day2", "--full", "--at", "2026-09-02"))
	imported()
	group.Wait()
	if len(met.failures) > 0 {
		fmt.Fprintln(os.Stderr, "the first failure:", met.failures[0])
	}
	if err != nil || len(met.writes) == 0 || len(met.reads) == 0 {
		return errors.Join(err, errors.New("the reads and writes during an import could not be measured"))
	}
	requests := fmt.Sprintf("%d requests, 95%% of pages within %s", len(met.reads)+len(met.writes)+len(met.failures), runs{{elapsed: percentile95(met.reads)}})
	b.report(fmt.Sprintf("Failed requests, %d users during an import", users), requests, "", float64(len(met.failures)), 0, "")
	b.report("Slowest write during an import", fmt.Sprintf("%d writes, 95%% within %s", len(met.writes), runs{{elapsed: percentile95(met.writes)}}), "", slices.Max(met.writes).Seconds(), 1, " s")
	return nil
}
