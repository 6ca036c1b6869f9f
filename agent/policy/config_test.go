package policy

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

func folderWith(t *testing.T, name, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

const cleanConfig = "profile = \"strict\"\n\n[rules]\nunproven-claim = \"audit\"\n\n[plans]\nprogress-edits = 3\n"

func TestAConfigReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := BuiltinUser()
	want.Profile, want.Rules[Index(UnprovenClaim)], want.ProgressEdits = Strict, event.Audit, 3
	for name, text := range map[string]string{
		"clean":       cleanConfig,
		"CRLF":        strings.ReplaceAll(cleanConfig, "\n", "\r\n"),
		"BOM":         "\ufeff" + cleanConfig,
		"UTF-16":      "\xff\xfe" + strings.Join(strings.Split(cleanConfig, ""), "\x00") + "\x00",
		"capitals":    strings.ToUpper(cleanConfig),
		"underscores": strings.ReplaceAll(cleanConfig, "-", "_"),
		"inline":      "# mine\nprofile = 'strict'\nrules = {unproven-claim = 'audit'}\nplans.progress-edits = 3",
	} {
		if got, err := LoadUser(home.Dir(folderWith(t, UserFile, text))); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, err, want)
		}
	}
}

func TestABrokenConfigNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"profile = 'strict'\n[rules\n":                   ":2: ",
		"\n\nprofile = 'lax'":                            `:3: profile is "lax"`,
		"[rules]\nunproven-claims = 'off'":               `:2: there is no rule "unproven-claims"`,
		"unproven-claim = 'off'":                         ":1: unproven-claim belongs under [rules]",
		"[rules]\nprofile = 'strict'":                    ":2: profile belongs above",
		"gate = 'off'\nGATE = 'on'":                      ":2: gate is set twice",
		"[plans]\nprogress-edits = 0":                    ":2: plans.progress-edits must be a whole number",
		"[plans]\nauditor = 'yes'":                       ":2: plans.auditor must be true or false",
		"profile = 'strict'\n[helpers]\nread-only = [1]": ":3: helpers.read-only must be a list",
	} {
		got, err := LoadUser(home.Dir(folderWith(t, UserFile, text)))
		if err == nil || !strings.Contains(err.Error(), UserFile+want) || !reflect.DeepEqual(got, BuiltinUser()) {
			t.Errorf("%q: got %+v, %v, want the built-in config and %q", text, got, err, want)
		}
	}
}

func TestARepositoryOnlyDescribesItself(t *testing.T) {
	got, err := LoadRepo(folderWith(t, RepoFile, "non-code = 'site/'\n[checks]\ntest = ['./x t', './x e2e']"))
	if want := (Layout{Checks: []Check{{"test", "./x t"}, {"test", "./x e2e"}}, NonCode: []string{"site/"}}); err != nil || !reflect.DeepEqual(got.Layout, want) {
		t.Errorf("got %+v, %v, want %+v", got.Layout, err, want)
	}
	for _, text := range []string{"gate = 'off'", "plans.auditor = true", "plans.terminal = ['sh']", "interview.method-file = 'x'"} {
		if _, err := LoadRepo(folderWith(t, RepoFile, text)); err == nil {
			t.Errorf("a repository may set %s", text)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(cleanConfig)
	f.Add("a = {b = {c = [1, 'x']}}\n[[d]]\n\"\" = '''")
	f.Fuzz(func(t *testing.T, text string) {
		user := BuiltinUser()
		if offset, err := parseSettings([]byte(text), user.apply); err != nil && (offset < 0 || offset > len(text)) {
			t.Errorf("%q: the error %v lies at %d", text, err, offset)
		}
	})
}
