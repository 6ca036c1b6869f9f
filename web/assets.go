package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed static
var static embed.FS

// assetVersions maps each asset's path to a hash of its content.
var assetVersions = sync.OnceValue(func() map[string]string {
	versions := map[string]string{}
	_ = fs.WalkDir(static, "static", func(path string, _ fs.DirEntry, _ error) error { // Embedded files can always be read.
		if content, err := static.ReadFile(path); err == nil {
			sum := sha256.Sum256(content)
			versions["/"+path] = hex.EncodeToString(sum[:6])
		}
		return nil
	})
	return versions
})

// asset returns a URL that changes with the file, so that browsers can keep it for good.
func asset(name string) string {
	path := "/static/" + name
	return path + "?v=" + assetVersions()[path]
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	version, exists := assetVersions()[r.URL.Path]
	if !exists {
		http.NotFound(w, r)
		return
	}
	// A library's folder is named after its version, which is all that a stylesheet's link to a font can say.
	if r.URL.Query().Get("v") == version || path.Dir(r.URL.Path) != "/static" {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, static, strings.TrimPrefix(r.URL.Path, "/"))
}
