// Package browser drives the real Chromium against a running server.
//
// A test fails if any page that it opens logs an error or a warning, which is
// also how the browser reports a breach of the content security policy.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"stopgate/e2e/harness"
)

// patience bounds each step. It is far beyond what is needed, so that a loaded machine fails no test.
const patience = 2 * time.Minute

// Widths of a laptop and a phone.
const (
	Wide   = 1360
	Narrow = 390
)

// Browser is one person's Chromium, with one tab and cookies of its own. Selectors are CSS.
type Browser struct {
	t   testing.TB
	ctx context.Context
	// base is put before a path.
	base string

	mu       sync.Mutex
	problems []string
}

// New starts a browser, wide and light, for the server at a URL. It accepts every confirmation, and ends with the test.
func New(t testing.TB, serverURL string) *Browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v (make test installs it)", err)
	}
	// The sandbox cannot start as root or in most containers, and only our own pages are opened.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+t.TempDir()), chromedp.StartTimeout(patience),
		chromedp.Flag("font-render-hinting", "none"), chromedp.Flag("disable-lcd-text", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b := &Browser{t: t, ctx: ctx, base: serverURL}
	var listeners sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stop()
		listeners.Wait()
		for _, problem := range b.problems {
			t.Errorf("the browser's console: %s", problem)
		}
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	listeners.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			b.note(m)
		}
	})
	listeners.Go(func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // The step that waits on it fails.
		}
	})
	b.Resize(Wide)
	b.Theme("light")
	return b
}

func (b *Browser) note(m chromedp.ConsoleMessage) {
	// A page may rightly come with a status such as 403, which tests check by its text. An asset may not.
	refusedPage := m.Source == "network" && strings.Contains(m.Text, "status of 4") && !strings.Contains(m.URL, "/static/")
	if !refusedPage && (m.IsException() || m.Type == "error" || m.Type == "warning") {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.problems = append(b.problems, m.String())
	}
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, once it has one if it is a promise.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, fmt.Sprintf("evaluate %.200s", expression), chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

// Open loads a path or a whole URL.
func (b *Browser) Open(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.base + address
	}
	run(b, "open "+address, chromedp.Navigate(address))
}

// SignIn follows a sign-in link.
func (b *Browser) SignIn(link string) {
	b.t.Helper()
	b.Open(link)
	b.Follow("Sign in as")
}

// Location returns the path and query that the address bar shows.
func (b *Browser) Location() string {
	b.t.Helper()
	return Eval[string](b, "location.pathname + location.search")
}

// Text returns the text that an element shows.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Eval[string](b, "document.querySelector("+quote(selector)+").innerText")
}

// Await waits until a JavaScript condition holds, on this page or a later one.
func (b *Browser) Await(condition string) {
	b.t.Helper()
	harness.Eventually(b.t, func() error {
		shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("("+condition+") ? '' : location.href + '\\n' + document.body.innerText"))
		if err == nil && shown != "" {
			err = fmt.Errorf("want %s on %s", condition, shown)
		}
		return err
	})
}

// See waits until the page shows each text.
func (b *Browser) See(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.Await("document.body.innerText.includes(" + quote(text) + ")")
	}
}

// Click clicks with the mouse on the first visible link, button, label or summary whose text starts as given.
func (b *Browser) Click(text string) {
	b.t.Helper()
	centre := Eval[[]float64](b, `(() => {
		const control = [...document.querySelectorAll("a, button, label, summary")]
			.find((e) => e.checkVisibility() && e.innerText.trim().startsWith(`+quote(text)+`));
		if (!control) return [];
		control.scrollIntoView({block: "center", inline: "center"});
		const box = control.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`)
	if len(centre) == 0 {
		b.t.Fatalf("nothing to click that says %q on %s:\n%s", text, b.Location(), b.Text("body"))
	}
	run(b, "click "+text, chromedp.MouseClickXY(centre[0], centre[1]))
}

// Follow is [Browser.Click] for something that loads a page, and waits for that page.
func (b *Browser) Follow(text string) {
	b.t.Helper()
	Eval[bool](b, "window.leaving = true")
	b.Click(text)
	b.Await("!window.leaving && document.readyState === 'complete'")
}

// Fill gives a value to the visible input, text area or select with a name.
func (b *Browser) Fill(name, value string) {
	b.t.Helper()
	filled := Eval[bool](b, `(() => {
		const control = [...document.getElementsByName(`+quote(name)+`)].find((e) => e.checkVisibility());
		if (!control) return false;
		control.focus();
		control.value = `+quote(value)+`;
		for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, {bubbles: true}));
		return control.value === `+quote(value)+`;
	})()`)
	if !filled {
		b.t.Fatalf("no control named %q takes %q on %s", name, value, b.Location())
	}
}

// Press types keys, such as those of chromedp's package kb, wherever the focus is.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	run(b, "press keys", chromedp.KeyEvent(keys))
}

// Resize sets the window's width.
func (b *Browser) Resize(width int64) {
	b.t.Helper()
	run(b, "resize", chromedp.EmulateViewport(width, 800))
}

// Theme makes the browser prefer "light" or "dark".
func (b *Browser) Theme(name string) {
	b.t.Helper()
	preference := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, preference); err != nil {
		b.t.Fatalf("prefer %s: %v", name, err)
	}
}
