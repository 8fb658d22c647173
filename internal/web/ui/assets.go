package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"
)

//go:embed static
var staticFiles embed.FS

type asset struct {
	data           []byte
	kind, checksum string
}

// contentTypes are stated, since on Windows the mime package takes them from the registry, which is often wrong.
var contentTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

// assets joins the style sheets into one, and the scripts into another.
var assets = sync.OnceValue(func() map[string]asset {
	all := map[string]asset{}
	for name, pattern := range map[string]string{"site.css": "*.css", "site.js": "*.js", "logo.svg": "logo.svg"} {
		parts, _ := fs.Glob(staticFiles, "static/"+pattern) // the patterns are constant
		var data []byte
		for _, part := range parts {
			content, _ := staticFiles.ReadFile(part) // it has just been listed
			data = append(data, content...)
		}
		sum := sha256.Sum256(data)
		all[name] = asset{data, contentTypes[path.Ext(name)], hex.EncodeToString(sum[:6])}
	}
	return all
})

func assetPath(name string) string { return "/static/" + name + "?v=" + assets()[name].checksum }

// ServeAsset serves the file named by the path value "name".
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	file, found := assets()[r.PathValue("name")]
	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", file.kind)
	w.Header().Set("ETag", `"`+file.checksum+`"`)
	w.Header().Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == file.checksum {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file.data))
}
