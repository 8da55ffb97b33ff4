// Package assets holds the page's script, style sheet and icon. app.js and app.css are made by "make generate".
package assets

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed app.js app.css icon.svg all:bundled
var files embed.FS

// Prefix is the path that the files are served under.
const Prefix = "/assets/"

var fingerprint = sync.OnceValue(func() string {
	hash := sha256.New()
	_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := files.ReadFile(path) // embedded, and nothing for a folder
		hash.Write(data)
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil)[:6])
})

// URL is a file's address. It changes with the content, so that browsers may keep the file for good.
func URL(name string) string { return Prefix + name + "?v=" + fingerprint() }

// CodeMirror is the address of the editor's bundle, or "" in a program that was not built by make.
func CodeMirror() string {
	const name = "bundled/codemirror.js"
	if _, err := fs.Stat(files, name); err != nil {
		return ""
	}
	return URL(name)
}

// Handler serves the files under Prefix.
func Handler() http.Handler {
	server := http.StripPrefix(Prefix, http.FileServerFS(files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		server.ServeHTTP(w, r)
	})
}
