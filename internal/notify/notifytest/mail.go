package notifytest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Mail is a message as its reader would see it.
type Mail struct {
	// To is the recipient that the server was given, or for a file the To header's address.
	To                  string
	Subject, Text, HTML string
	Header              mail.Header
	// Attachments holds each file's content by its name.
	Attachments map[string]string
	// Encrypted and Mechanism say how the sender connected and signed in.
	Encrypted bool
	Mechanism string
}

// Parse decodes a message with the standard library alone.
func Parse(raw []byte) (Mail, error) {
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return Mail{}, err
	}
	m := Mail{Header: message.Header, Attachments: map[string]string{}}
	if to, err := message.Header.AddressList("To"); err == nil {
		m.To = to[0].Address
	}
	if m.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")); err != nil {
		return m, err
	}
	err = m.readPart(textproto.MIMEHeader(message.Header), message.Body)
	return m, err
}

func (m *Mail) readPart(header textproto.MIMEHeader, body io.Reader) error {
	kind, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if strings.HasPrefix(kind, "multipart/") {
		return m.readParts(multipart.NewReader(body, parameters["boundary"]))
	}
	if header.Get("Content-Transfer-Encoding") == "base64" {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	content, err := io.ReadAll(body)
	switch text := strings.ReplaceAll(string(content), "\r\n", "\n"); {
	case parameters["name"] != "":
		name, _ := new(mime.WordDecoder).DecodeHeader(parameters["name"])
		m.Attachments[name] = string(content)
	case kind == "text/html":
		m.HTML = text
	default:
		m.Text = text
	}
	return err
}

func (m *Mail) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = m.readPart(part.Header, part)
		}
		if err != nil {
			return err
		}
	}
}

// ReadFolder decodes the .eml files in a folder, in order of name.
func ReadFolder(t testing.TB, folder string) []Mail {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*.eml"))
	mails := make([]Mail, len(paths))
	for i, path := range paths {
		raw, err := os.ReadFile(path)
		if err == nil {
			mails[i], err = Parse(raw)
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	return mails
}
