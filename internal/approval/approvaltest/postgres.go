package approvaltest

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// commitMessage is a commit as the driver puts it on the wire, in one write.
var commitMessage = []byte("Q\x00\x00\x00\x0bcommit\x00")

// proxy stands between one process and the test's database.
type proxy struct {
	crash            Crash
	url              string
	network, address string
	listener         net.Listener
	commits          atomic.Int64
	killed           atomic.Bool
}

func newProxy(t *testing.T, database string, c Crash) *proxy {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	target, err := pgconn.ParseConfig(database)
	check(err)
	through, err := url.Parse(database)
	check(err)
	p := &proxy{crash: c}
	p.network, p.address = pgconn.NetworkAddress(target.Host, target.Port)
	p.listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(err)
	query := through.Query()
	query.Del("host")
	query.Del("port")
	query.Set("sslmode", "disable")
	through.Host, through.RawQuery = p.listener.Addr().String(), query.Encode()
	p.url = through.String()
	return p
}

// watch returns once the process has ended, and the database has let go of its locks.
func (p *proxy) watch(process *exec.Cmd) (killed bool, err error) {
	var all sync.WaitGroup
	kill := func() {
		p.killed.Store(true)
		_ = process.Process.Kill()
	}
	all.Go(func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			all.Go(func() { p.relay(client, kill) })
		}
	})
	err = process.Wait()
	_ = p.listener.Close()
	all.Wait()
	return p.killed.Load(), err
}

func (p *proxy) relay(client net.Conn, kill func()) {
	defer func() { _ = client.Close() }()
	server, err := new(net.Dialer).DialContext(context.Background(), p.network, p.address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	var committing atomic.Bool
	go func() {
		pass(server, client, func(sent []byte) bool {
			if !bytes.Contains(sent, commitMessage) || p.commits.Add(1) != int64(p.crash.Commit) {
				return true
			}
			if committing.Store(true); !p.crash.After {
				kill()
			}
			return p.crash.After
		})
		_ = server.(interface{ CloseWrite() error }).CloseWrite()
	}()
	pass(client, server, func([]byte) bool {
		if committing.Load() {
			kill()
		}
		return !committing.Load()
	})
}

// pass copies what allow lets through, until the source ends.
func pass(to io.Writer, from io.Reader, allow func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if n > 0 && allow(buffer[:n]) {
			_, _ = to.Write(buffer[:n]) // a dead peer shows at its own end
		}
		if err != nil {
			return
		}
	}
}
