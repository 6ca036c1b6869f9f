// Package enginetest plays scripted sessions through the real transcript reader and the engine.
//
// A script file holds scenarios, each opened by "# name". A line is a verb and
// its arguments, which " :: " separates, and in which \n and \t stand for themselves:
//
//	user TEXT                      a prompt
//	edit PATH :: OLD :: NEW        an edit; a fourth argument is the file's whole earlier text
//	write PATH :: TEXT             a new file
//	read PATH [:: TEXT]
//	run COMMAND [:: OUTPUT [:: EXIT]]
//	deny COMMAND                   a command that the person refused
//	start ID :: COMMAND            a background command
//	report ID :: EXIT              its notification, which starts a turn
//	tool NAME :: JSON :: OUTPUT    any other tool
//	helper … end                   a subagent, with its lines in between
//	set KEY :: VALUE               a line of the user's config
//	dir PATH                       the working directory, before the first prompt
//	say TEXT                       a reply, and so a stop
//	want VERDICT ACTION [RULE…]    what the last stop gave; the rules are those that spoke
//	names TEXT                     the reason or message holds the text
//	results [RESULT…]              the results of blocks recorded at the last stop
package enginetest

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/claude/claudetest"
	"stopgate/agent/engine"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
)

// Player is one scripted session.
type Player struct {
	T *testing.T
	// Session is the transcript being written: the subagent's, inside a helper.
	Session *claudetest.Session
	Config  policy.User
	// World is nil, as in a replay, unless a test sets it.
	World rule.World
	State engine.State
	// Last is the latest decision.
	Last engine.Decision
	// Verbs adds to the script's own.
	Verbs map[string]func(p *Player, args []string)

	cache string
}

// Play runs every scenario of a script file as a subtest. setup, if not nil, is called on each new player.
func Play(t *testing.T, path string, setup func(*Player)) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, scenario := range strings.Split("\n"+string(text), "\n# ")[1:] {
		lines := strings.Split(strings.TrimSpace(scenario), "\n")
		t.Run(lines[0], func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(scenario, "\nwant ") && !strings.Contains(scenario, "\ngives ") {
				t.Fatal("the scenario wants nothing")
			}
			p := New(t)
			if setup != nil {
				setup(p)
			}
			p.Lines(lines[1:]...)
		})
	}
}

// New starts a session in /srv/app under the default policy.
func New(t *testing.T) *Player {
	p := &Player{T: t, Session: claudetest.New(t, t.TempDir(), "/srv/app"), Config: policy.BuiltinUser(), cache: t.TempDir()}
	p.Session.Clock = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)
	return p
}

// Lines plays lines of a script.
func (p *Player) Lines(lines ...string) {
	p.T.Helper()
	for len(lines) > 0 {
		verb, rest, _ := strings.Cut(strings.TrimSpace(lines[0]), " ")
		if lines = lines[1:]; verb == "helper" {
			end, main := slices.Index(lines, "end"), p.Session
			main.Subagent("Help.", func(sub *claudetest.Session) {
				p.Session = sub
				p.Lines(lines[:end]...)
			})
			p.Session, lines = main, lines[end+1:]
			continue
		}
		args := strings.Split(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(rest), " :: ")
		if custom := p.Verbs[verb]; custom != nil {
			custom(p, args)
		} else if !p.write(verb, append(args, "", "", "")) {
			p.judge(verb, args)
		}
	}
}

// write adds to the transcript, and reports whether the verb is one that does.
func (p *Player) write(verb string, a []string) bool {
	type fields = claudetest.Fields
	switch s := p.Session; verb {
	case "":
	case "dir":
		s.Dir = a[0]
	case "user":
		s.Prompt(a[0])
	case "edit":
		s.Answer(s.Call("Edit", fields{"file_path": a[0], "old_string": a[1], "new_string": a[2]}),
			claudetest.Result{Text: "Updated.", Detail: fields{"originalFile": a[3]}})
	case "write":
		s.Write(a[0], a[1])
	case "read":
		s.Read(a[0], a[1])
	case "run":
		exit, _ := strconv.Atoi(a[2])
		s.Bash(a[0], a[1], exit)
	case "deny":
		s.Answer(s.Call("Bash", fields{"command": a[0]}), claudetest.Result{Text: "Permission was denied.", IsError: true})
	case "start":
		s.Answer(s.Call("Bash", fields{"command": a[1], "run_in_background": true}),
			claudetest.Result{Text: "Command running in background with ID: " + a[0] + ". Output follows.", Detail: fields{"backgroundTaskId": a[0]}})
	case "report":
		status := map[bool]string{true: "completed", false: "failed"}[a[1] == "0"]
		s.Prompt("<task-notification>\n<task-id>" + a[0] + "</task-id>\n<status>" + status + "</status>\n" +
			"<summary>Background command ended (exit code " + a[1] + ")</summary>\n</task-notification>")
	case "tool":
		var input fields
		p.must(json.Unmarshal([]byte(a[1]), &input))
		s.Answer(s.Call(a[0], input), claudetest.Result{Text: a[2]})
	default:
		return false
	}
	return true
}

func (p *Player) judge(verb string, args []string) {
	p.T.Helper()
	said := p.Last.Answer.Reason + p.Last.Answer.Message
	switch verb {
	case "set":
		p.must(p.Config.Set(args[0], args[1]))
	case "say":
		p.Session.Say(args[0])
		if p.Send(p.Session.StopPayload()); p.Last.Answer.Reason != "" {
			p.Session.Feedback(p.Last.Answer.Reason)
		}
	case "want", "results":
		if got := p.outcome(verb == "results"); got != args[0] {
			p.T.Fatalf("got %q, want %q\n%s", got, args[0], said)
		}
	case "names":
		if !strings.Contains(said, args[0]) {
			p.T.Fatalf("%q does not name %q", said, args[0])
		}
	default:
		p.T.Fatalf("unknown verb %q", verb)
	}
}

// outcome words the last decision's stop or refusal, or its results.
func (p *Player) outcome(results bool) string {
	var words []string
	for _, r := range p.Last.Records {
		if results && r.Type == event.TypeResult {
			words = append(words, string(r.Result))
		} else if !results && r.Action != "" {
			words = append(words, string(r.Verdict), string(r.Action))
			for _, f := range r.Findings {
				if f.Mode != event.Audit {
					words = append(words, f.Rule)
				}
			}
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// Send gives the engine a hook payload.
func (p *Player) Send(payload string) {
	p.T.Helper()
	trigger, err := claude.ReadPayload(strings.NewReader(payload))
	p.must(err)
	in := rule.Input{
		Trigger: trigger, Now: p.Session.Clock, Config: p.Config, World: p.World,
		Policy: p.State.Pin(policy.Local(p.Config, policy.Repo{}), policy.Layout{}, p.Session.Clock),
		Calls:  evidence.NewLog(nil, policy.Layout{}, p.Session.Dir),
		OpenLog: func() (*evidence.Log, error) {
			transcript, err := claude.Open(trigger.Transcript, p.cache)
			if err != nil {
				return nil, err
			}
			p.T.Cleanup(transcript.Close)
			return evidence.NewLog(transcript, policy.Layout{}, transcript.Origin()), nil
		},
	}
	p.Last = engine.Decide(&in, &p.State)
}

func (p *Player) must(err error) {
	p.T.Helper()
	if err != nil {
		p.T.Fatal(err)
	}
}
