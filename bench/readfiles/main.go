// Readfiles is the peer of inspect: it reads every file of a project, and checks that each is JSON or else UTF-8.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"unicode/utf8"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: readfiles FOLDER")
		os.Exit(2)
	}
	folder := os.DirFS(os.Args[1])
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err == nil && !valid(name, bytes.TrimPrefix(data, []byte("\ufeff"))) {
			err = fmt.Errorf("%s is not valid", name)
		}
		return err
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "readfiles:", err)
		os.Exit(1)
	}
}

func valid(name string, data []byte) bool {
	if slices.Contains([]string{".json", ".bim", ".pbir", ".pbism", ".pbip", ".platform"}, path.Ext(name)) {
		return json.Valid(data)
	}
	return utf8.Valid(data)
}
