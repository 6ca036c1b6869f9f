package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"stopgate/agent/event"
)

func TestProjectOfRealRepositories(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Join(top, "alice"))
	for line := range strings.Lines(`init -q app
		-C app commit -q --allow-empty -m start
		-C app remote add upstream https://example.com/other/app
		-C app remote add origin https://me:p#ss@Example.com/Team/App.git
		-C app worktree add -q ../app-fix
		init -q plain
		-C plain commit -q --allow-empty -m start
		-C plain remote add origin ../app
		-C plain worktree add -q ../plain-fix
		clone -q --bare plain bare.git
		-C bare.git worktree add -q ../bare-fix
		-C app -c protocol.file.allow=always submodule add -q ` + filepath.Join(top, "plain") + ` vendored
		-C app/vendored remote add mirror git@example.com:team/lib.git
		init -q alice`) {
		git := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, strings.Fields(line)...)...)
		git.Dir, git.Env = top, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
	for _, c := range []struct{ dir, project, root string }{
		{"app", "example.com/team/app", "app"},
		{"app/deleted/folder", "example.com/team/app", "app"},
		{"app-fix", "example.com/team/app", "app-fix"},
		{"app/vendored", "example.com/team/lib", "app/vendored"},
		{"plain/src", "plain", "plain"},
		{"plain-fix", "plain", "plain-fix"},
		{"bare-fix", "bare", "bare-fix"},
		{"alice/notes", "home", "alice"},
	} {
		dir := filepath.Join(top, c.dir)
		if project, root := Project(dir), Root(dir); project != c.project || root != filepath.Join(top, c.root) {
			t.Errorf("%s: got %q at %s, want %q at %s", c.dir, project, root, c.project, c.root)
		}
	}
}

func TestProjectOfAFolder(t *testing.T) {
	for dir, want := range map[string]string{
		"":                        "",
		"/gone/Notes/":            "Notes",
		"/":                       "root",
		"/Users/alice":            "home",
		"/mnt/c/Users/alice":      "home",
		`C:\Users\alice\`:         "home",
		`C:\Users\alice\src\shop`: "shop",
		"/gone/a\x1b[2J\xff":      "a_[2J\ufffd",
	} {
		if got := Project(dir); got != want || Root(dir) != "" {
			t.Errorf("%q: got %q at %q, want %q in no repository", dir, got, Root(dir), want)
		}
	}
}

func TestProjectRemoteAsPeopleWriteIt(t *testing.T) {
	for _, config := range []string{
		"[Remote \"origin\"]\r\n\tURL=git@example.com:team/app.git\r\n",
		"[remote.origin] url = \"ssh://git@example.com:22/team/app\" ; moved\n",
		"[submodule \"x\"]\nurl = https://example.com/x\n[remote \"a\"]\n# url = https://example.com/y\nurl = https://example.com/team/app # z",
	} {
		if got := projectRemote(config); got != "example.com/team/app" {
			t.Errorf("%q: got %q, want example.com/team/app", config, got)
		}
	}
}

func FuzzProjectName(f *testing.F) {
	f.Add("[remote \"origin\"]\nurl = https://example.com/a" + strings.Repeat("é", 200))
	f.Fuzz(func(t *testing.T, text string) {
		remote, folder := printableName(projectRemote(text)), printableName(folderName(text))
		if max(len(remote), len(folder)) > event.MaxProjectBytes || !utf8.ValidString(remote+folder) ||
			strings.Contains(remote, "@") || strings.ContainsAny(folder, `/\`) {
			t.Errorf("%q gave the remote %q and the folder %q", text, remote, folder)
		}
	})
}
