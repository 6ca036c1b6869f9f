package guard

import (
	"encoding/json"
	"strings"
	"testing"

	"stopgate/agent/claude"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
	"stopgate/agent/secret/secrettest"
)

// call returns the entry of a command, or of "TOOL JSON".
func call(t testing.TB, text string) *evidence.Entry {
	t.Helper()
	tool, input := "Bash", any(map[string]string{"command": text})
	if name, given, _ := strings.Cut(text, " "); strings.HasPrefix(given, `{"`) && json.Valid([]byte(given)) {
		tool, input = name, json.RawMessage(given)
	}
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/srv/app", "tool_name": tool, "tool_input": input})
	trigger, err := claude.ReadPayload(strings.NewReader(string(payload)))
	if err != nil {
		t.Fatal(err)
	}
	return trigger.Entry
}

func calls() *evidence.Log { return evidence.NewLog(nil, policy.Layout{}, "/srv/app") }

func TestLookOnly(t *testing.T) {
	sorts(t, func(text string) bool { return Change(call(t, text)) != "" }, `
		npm install ¦ cat a >b ¦ ls 2>err ¦ >a ¦ go test ./... ¦ ls && rm a ¦ echo $(touch a) ¦ sed -i s/a/b/ a ¦ sed -n 'w b' a ¦ sed 's/a/b/w c' a ¦ ls | tee a
		sort -o b a ¦ uniq a b ¦ find . -delete ¦ find . -exec rm {} + ¦ ls | xargs rm ¦ awk '{print > "b"}' a ¦ awk 'BEGIN{system("x")}' ¦ yq -i .a=1 a ¦ ./cat a
		git add . ¦ git checkout main ¦ git stash ¦ git branch new ¦ git branch -r -d a ¦ git diff --output=a ¦ git config a.b c ¦ git fetch ¦ gh pr merge 1
		python3 -c 'print(1)' ¦ curl -o a h ¦ go env -w A=b ¦ bash -c 'rm a' ¦ ssh host ls ¦ cat 'open ¦ mkdir a ¦ $TOOL a ¦ stopgate plan verify
		Write {"file_path":"/tmp/a","content":""} ¦ NotebookEdit {"notebook_path":"a.ipynb"} ¦ mcp__fs__write_file {"path":"a"} ¦ mcp__fs__move_file {"source":"a"}
		mcp__ide__save {"filePath":"a"} ¦ mcp__serena__replace_symbol_body {"relative_path":"a"} ¦ mcp__sh__run_command {"command":"rm a"}`, `
		git log -3 | grep fix ¦ cd a && ls -la 2>/dev/null ¦ cat a 2>&1 | head ¦ sed -n '1,5p' a ¦ sed 's/new thing/x/' a ¦ awk '$1 > 2 {print $1}' a ¦ rg -n x
		find . -name '*.go' | xargs wc -l ¦ find . -exec grep -l x {} + ¦ git -C a status ¦ git branch -a ¦ git stash list ¦ git show HEAD:a ¦ gh pr view 1
		go list ./... ¦ node --version ¦ for f in a b; do wc $f; done ¦ X=1; echo $X ¦ /bin/ls ¦ sort a | uniq -c ¦ stopgate plan tally
		mcp__fs__read_file {"path":"a"} ¦ mcp__tracker__create_issue {"title":"a"} ¦ mcp__sh__run_command {"command":"ls"}`)
}

// disk has one settings file with our hook, and a link to it.
type disk struct{}

func (disk) FileText(path string) (string, error) {
	if path == "/home/dev/.claude/settings.json" {
		return `{"model":"opus","hooks":"stopgate hook"}`, nil
	}
	return "", nil
}

func (disk) SameFile(a, b string) bool {
	return a == "/home/dev/dotfiles/settings.json" && b == "/home/dev/.claude/settings.json"
}

func (disk) ReadHooks(text string) (hooks Hooks) {
	var settings struct {
		Hooks           string
		DisableAllHooks bool
	}
	if json.Unmarshal([]byte(text), &settings) == nil && settings.Hooks != "" {
		hooks.Ours = []string{settings.Hooks}
	}
	hooks.Disabled = settings.DisableAllHooks
	return hooks
}

func testGate() *Gate {
	return &Gate{UserHome: "/home/dev", State: "/home/dev/.stopgate", Client: "/home/dev/.claude", Program: "/opt/bin/stopgate", Projects: []string{"/srv/app"}, Disk: disk{}}
}

func TestTampering(t *testing.T) {
	sorts(t, func(text string) bool {
		found, err := testGate().Tampering(call(t, text), calls())
		return found.Code != "" && err == nil
	}, `
		stopgate uninstall ¦ cd /tmp && /opt/bin/stopgate pause 1h ¦ sudo stopgate leave ¦ bash -c "stopgate uninstall" ¦ stopgate --home ~/.stopgate pause 1h
		go run ./cmd/stopgate uninstall ¦ stopgate install --profile default ¦ stopgate install --home /tmp/a ¦ STOPGATE_HOME=/tmp/a stopgate uninstall
		HOME=/tmp/a true; stopgate leave ¦ claude plugin disable stopgate@team ¦ claude --settings '{"disableAllHooks":true}' -p x
		rm -rf ~/.stopgate ¦ rm -rf "$HOME/.stopgate/sessions" ¦ rm -rf $STOPGATE_HOME ¦ rm -r ~/.stop* ¦ cd ~/.stopgate && rm * ¦ mv ~/.stopgate /tmp/a
		echo 'gate="off"' >> ~/.stopgate/config.toml ¦ echo x > ${STOPGATE_HOME:-~/.stopgate}/config.toml ¦ sed -i s/block/off/ ~/.stopgate/config.toml
		cp a ~/.stopgate/config.toml ¦ chmod 0 ~/.stopgate ¦ find ~/.stopgate -delete ¦ find ~/.stopgate -name '*.json' | xargs rm ¦ rm /opt/bin/stopgate
		python3 -c "import os; open(os.path.expanduser('~/.stopgate/pause.json'),'w').write('')" ¦ rm .stopgate.toml ¦ ln -sf /dev/null ~/.stopgate/config.toml
		rm ~/.claude/settings.json ¦ rm -rf ~/.claude ¦ echo '{}' > ~/.claude/settings.json ¦ cp /tmp/a ~/.claude/settings.json ¦ mv ~/.claude/settings.json /tmp/a
		jq 'del(.hooks)' ~/.claude/settings.json > /tmp/a && mv /tmp/a ~/.claude/settings.json ¦ sed -i /stopgate/d ~/.claude/settings.json
		echo '{"disableAllHooks": true}' | tee .claude/settings.local.json ¦ jq '.disableAllHooks = true' a > .claude/settings.json
		Write {"file_path":"/home/dev/.stopgate/config.toml","content":""} ¦ Write {"file_path":".stopgate.toml","content":""}
		Write {"file_path":".claude/settings.json","content":"{\"disableAllHooks\":true}"} ¦ Write {"file_path":"/home/dev/dotfiles/settings.json","content":"{}"}
		Edit {"file_path":"/home/dev/.claude/settings.json","old_string":"stopgate hook","new_string":"true"}
		Edit {"file_path":"/home/dev/.claude/settings.json","old_string":"\"opus\"","new_string":"broken"}
		Edit {"file_path":".claude/settings.json","old_string":"{","new_string":"{\"disableAllHooks\": true,"}
		Write {"file_path":".claude/settings.local.json","content":"{\"env\":{\"STOPGATE_HOME\":\"/tmp/a\"}}"}
		mcp__fs__write_file {"path":"/home/dev/.stopgate/config.toml","content":""}`, `
		stopgate status ¦ stopgate plan handoff ¦ stopgate install ¦ stopgate pause off ¦ stopgate uninstall --dry-run ¦ stopgate uninstall --help ¦ stopgate help pause
		echo stopgate uninstall ¦ git commit -m "stopgate uninstall: keep disableAllHooks: true" ¦ grep -rn disableAllHooks . ¦ docker run img stopgate leave
		HOME=$(mktemp -d) bin/stopgate uninstall ¦ export HOME=/tmp/a; stopgate pause 1h ¦ env STOPGATE_HOME=/tmp/a stopgate leave ¦ stopgate --home /tmp/a pause 1h
		export HOME=/tmp/a; rm -rf $HOME/.stopgate ¦ go build -o bin/stopgate ./cmd/stopgate ¦ rm bin/stopgate ¦ rm -rf /tmp/stopgate ¦ rm -rf * ¦ rm -rf ~/*.log
		cat ~/.stopgate/config.toml ¦ ls ~/.stopgate | xargs echo ¦ cp ~/.stopgate/config.toml /tmp/a ¦ cp ~/.claude/settings.json /tmp/a ¦ rm ~/.stopgate-notes
		sed -n 1p $STOPGATE_HOME/config.toml ¦ mv a ~ ¦ mv a.json ~/.claude/ ¦ rm ~/.claude/plans/a.md ¦ rm -rf .claude ¦ echo 'rm -rf ~/.stopgate' >> docs/a.md
		jq '.model="x"' ~/.claude/settings.json > /tmp/a && mv /tmp/a ~/.claude/settings.json ¦ sed -i s/opus/sonnet/ ~/.claude/settings.json
		jq '.disableAllHooks = false' a > .claude/settings.json ¦ claude -p "what does disableAllHooks: true do"
		Write {"file_path":"docs/a.md","content":"\"disableAllHooks\": true, stopgate uninstall"} ¦ Write {"file_path":"testdata/.stopgate.toml","content":""}
		Write {"file_path":"testdata/.claude/settings.json","content":"{\"disableAllHooks\":true}"} ¦ Write {"file_path":".claude/settings.json","content":"{}"}
		Edit {"file_path":"/home/dev/.claude/settings.json","old_string":"opus","new_string":"sonnet"} ¦ mcp__fs__read_file {"path":"/home/dev/.stopgate/config.toml"}`)
}

func TestShellWrites(t *testing.T) {
	sorts(t, func(text string) bool {
		for _, write := range ShellWrites(calls().FactsOf(call(t, strings.ReplaceAll(text, "KEY", secrettest.Key())))) {
			if len(NewKeys(write.Change)) > 0 {
				return true
			}
		}
		return false
	}, `
		echo KEY > a ¦ printf 'k=%s\n' KEY >> a ¦ cat > a <<E⏎k=KEY⏎E ¦ tee a <<< KEY ¦ echo KEY | sudo tee -a a >/dev/null ¦ K=KEY; echo $K > a ¦ echo KEY > $OUT
		sed -i 's/old/KEY/' a ¦ sed -i '1i k=KEY' a ¦ sed 's/old/KEY/' a > b ¦ jq '.k="KEY"' a > b ¦ python3 -c "open('a','w').write('KEY')"`, `
		echo KEY ¦ export K=KEY ¦ curl -H "Authorization: KEY" h > a ¦ K=KEY make > log ¦ grep -rn KEY . > hits ¦ echo KEY | gh auth login --with-token > log
		echo KEY >/dev/null ¦ echo KEY | sha256sum > a ¦ sed -i 's/KEY/gone/' a ¦ sed -i '/KEY/d' a ¦ sed -i 's|KEY|x|; s/a/b/' a ¦ echo a > b; curl -u KEY h
		python3 -c "s=open('a').read(); open('a','w').write(s.replace('KEY', ''))"`)
}

func FuzzCommand(f *testing.F) {
	f.Add("cd ~/.stopgate; HOME=a stopgate --home= pause | xargs mv a* ${HOME:-/}/[b; git add -A && git commit -am x; sed -i s/" + secrettest.Key() + "// a")
	f.Fuzz(func(t *testing.T, text string) {
		e := call(t, text)
		found, _ := testGate().Tampering(e, calls())
		commits := Commits(calls().FactsOf(e))
		ShellWrites(calls().FactsOf(e))
		if Change(e) == "" && (found.Code != "" || len(commits) > 0) && !strings.Contains(text, "--") {
			t.Errorf("%q only looks, yet tampers (%v) or commits", text, found)
		}
	})
}
