package server

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// certificate is read again when its files change, so that a renewal needs no restart.
type certificate struct {
	files config.TLS
	log   *slog.Logger

	mu       sync.Mutex
	pair     *tls.Certificate
	modified [2]time.Time
}

func loadCertificate(files config.TLS, log *slog.Logger) (*certificate, error) {
	if files.CertificateFile == "" || files.KeyFile == "" {
		return nil, errors.New("server.tls needs both certificate_file and key_file")
	}
	c := &certificate{files: files, log: log}
	return c, c.refresh()
}

func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(); err != nil {
		c.log.Warn("keeping the earlier certificate", "error", err)
	}
	return c.pair, nil
}

func (c *certificate) refresh() error {
	paths := [2]string{c.files.CertificateFile, c.files.KeyFile}
	var modified [2]time.Time
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			modified[i] = info.ModTime()
		}
	}
	if c.pair != nil && modified == c.modified {
		return nil
	}
	c.modified = modified
	var contents [2][]byte
	for i, path := range paths {
		content, err := readText(path)
		if err != nil {
			return fmt.Errorf("server.tls: %w", err)
		}
		contents[i] = content
	}
	pair, err := tls.X509KeyPair(contents[0], contents[1])
	if err != nil {
		return fmt.Errorf("server.tls needs a PEM certificate and its unencrypted PEM key: %w", err)
	}
	c.pair = &pair
	return nil
}

func readText(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(text.Decode(bytes.NewReader(content)))
}
