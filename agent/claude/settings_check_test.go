package claude

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func malformedCases() map[string]string {
	entry := func(text string) string { return `{"Stop": [{"hooks": [` + text + `]}]}` }
	return map[string]string{
		`[]`:                              `must be an object of events`,
		`{"Stop": {}}`:                    `"Stop" must be a list`,
		`{"Stop": [{"type": "command"}]}`: `needs a list named "hooks"`,
		`{"Stop": [{"matcher": [], "hooks": []}]}`: `must be a string`,
		entry(`null`):             `must be an object`,
		entry(`{"command": "x"}`): `needs a "type"`,
		entry(`{"type": "http"}`): `needs a string named "url"`,
		entry(`{"type": "command", "command": "x", "timeout": "9"}`):      `number of seconds`,
		entry(`{"type": "command", "command": "x", "args": "hook"}`):      `list of strings`,
		entry(`{"type": "command", "command": "x", "timeout": 0.5}`):      ``,
		entry(`{"type": "newer"}, {"type": "prompt", "prompt": "Done?"}`): ``,
		`{"NewerEvent": []}`: ``,
	}
}

func TestMalformedHooksAreNamed(t *testing.T) {
	for hooks, want := range malformedCases() {
		settings, err := ParseSettings("settings.json", []byte(`{"hooks": `+hooks+`}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := errors.Join(settings.Malformed()...); (got == nil) != (want == "") || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%s: got %v, want %q", hooks, got, want)
		}
	}
}

func FuzzMalformed(f *testing.F) {
	for hooks := range malformedCases() {
		f.Add(hooks)
	}
	f.Fuzz(func(t *testing.T, hooks string) {
		if settings, err := ParseSettings("name", []byte(`{"hooks": `+hooks+`}`)); err == nil {
			for _, flaw := range settings.Malformed() {
				if !strings.HasPrefix(flaw.Error(), "name:") {
					t.Errorf("%q does not say where", flaw)
				}
			}
		}
	})
}
