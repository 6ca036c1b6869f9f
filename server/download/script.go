package download

import (
	_ "embed"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"stopgate/server/reply"
)

const (
	shellPath      = "/install.sh"
	powerShellPath = "/install.ps1"
)

var (
	//go:embed install.sh
	shellScript string
	//go:embed install.ps1
	powerShellScript string
)

// Lines returns what a person types to install from the server at a public address.
func Lines(server string) (shell, powerShell string) {
	return "curl -fsSL " + quoteShell(server+shellPath) + " | sh", "irm " + quotePowerShell(server+powerShellPath) + " | iex"
}

// script serves a script with its two quoted placeholders filled in. The address
// is the configured one: a request's Host is its sender's to choose.
func (h *Handler) script(text string, quote func(string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sums, err := h.checksums()
		if err != nil {
			reply.Unavailable(w, r, h.Log, err)
			return
		}
		team, err := h.DB.Team(r.Context())
		if err != nil {
			reply.Unavailable(w, r, h.Log, err)
			return
		}
		list := "\n"
		for _, name := range slices.Sorted(maps.Keys(sums)) {
			list += name + " " + sums[name] + "\n"
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		filled := strings.NewReplacer("'@SERVER@'", quote(team.URL), "'@CHECKSUMS@'", quote(list)).Replace(text)
		_, _ = io.WriteString(w, filled) // The client has gone, and there is nobody to tell.
	}
}

func quoteShell(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// quotePowerShell doubles the curly quotes too, since PowerShell takes them for straight ones.
func quotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}
