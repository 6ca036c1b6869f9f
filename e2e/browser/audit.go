package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"

	"stopgate/e2e/harness"
)

// axePath is where scripts/need.sh puts axe-core.
const axePath = ".tools/axe-core/lib/node_modules/axe-core/axe.min.js"

// Audit checks the open page, wide in the light theme and narrow in the dark one: axe-core must find
// nothing, and the page must not scroll sideways. If STOPGATE_SCREENSHOTS names a folder, it checks
// the other two looks as well, and saves all four there.
func (b *Browser) Audit(name string) {
	b.t.Helper()
	axe, err := os.ReadFile(filepath.Join(harness.Root(), axePath))
	if err != nil {
		b.t.Fatalf("%v (make test installs it)", err)
	}
	Eval[bool](b, string(axe)+"\n;true")
	looks, dir := []struct {
		width int64
		theme string
	}{{Narrow, "light"}, {Wide, "dark"}, {Narrow, "dark"}, {Wide, "light"}}, os.Getenv("STOPGATE_SCREENSHOTS")
	if dir == "" {
		looks = looks[2:]
	}
	for _, look := range looks {
		b.Resize(look.width)
		b.Theme(look.theme)
		// Charts follow a new size on the next frame.
		Eval[bool](b, "document.fonts.ready.then(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true)))))")
		faults := Eval[[]string](b, `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) =>
			violations.map((v) => v.id + " (" + v.impact + "): " + v.nodes[0].html + "\n" + v.nodes[0].failureSummary))`)
		if Eval[bool](b, "document.documentElement.scrollWidth > innerWidth") {
			faults = append(faults, "the page scrolls sideways")
		}
		if len(faults) > 0 {
			b.t.Errorf("%s, %d pixels wide and %s:\n%s", name, look.width, look.theme, strings.Join(faults, "\n"))
		}
		if dir != "" {
			b.Screenshot(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, look.width, look.theme)))
		}
	}
}

// Screenshot saves the whole page as a PNG.
func (b *Browser) Screenshot(path string) {
	b.t.Helper()
	if err := os.WriteFile(path, run(b, "take a screenshot", chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.t.Fatal(err)
	}
}
