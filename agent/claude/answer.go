package claude

import (
	"fmt"
	"strings"

	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
)

// Answer is what a hook says to the client. There is no way to grant a
// permission: the zero answer prints nothing, and leaves the client to decide.
type Answer struct {
	// Reason sends the agent back, or refuses its tool call.
	Reason string
	// Ask puts a tool call to the developer instead of refusing it.
	Ask bool
	// Context is given to the agent without stopping it.
	Context string
	// Message is shown to the developer alone.
	Message string
}

// Brief adds a paragraph to the context.
func (a *Answer) Brief(text string) { a.Context = strings.TrimSpace(a.Context + "\n\n" + text) }

// Tell adds a line to the message.
func (a *Answer) Tell(text string) { a.Message = strings.TrimSpace(a.Message + "\n" + text) }

// MaxContextRunes is the most context that the client passes on whole.
const MaxContextRunes = 10_000

// Encode returns the hook's output for an event, or nil if there is nothing to say.
func (a Answer) Encode(event evidence.Event) []byte {
	refuses := event == evidence.PreToolUse && a.Reason != ""
	blocks := a.Reason != "" && (event == evidence.Stop || event == evidence.PostToolUse || event == evidence.ConfigChange)
	switch event {
	case evidence.SessionStart, evidence.UserPromptSubmit, evidence.PreToolUse, evidence.PostToolUse, evidence.SubagentStart:
	default:
		a.Context = "" // at a stop it would send the agent back, and elsewhere it is invalid
	}
	if len(a.Context) > MaxContextRunes {
		a.Context = fmt.Sprintf("%.*s", MaxContextRunes, a.Context) // better cut than replaced by a preview
	}
	if !refuses && !blocks && a.Context == "" && a.Message == "" {
		return nil
	}
	var e jx.Encoder
	text := func(key, value string) {
		if value != "" {
			e.FieldStart(key)
			e.StrEscape(value)
		}
	}
	e.ObjStart()
	if blocks {
		text("decision", "block")
		text("reason", a.Reason)
	}
	text("systemMessage", a.Message)
	if refuses || a.Context != "" {
		e.FieldStart("hookSpecificOutput")
		e.ObjStart()
		text("hookEventName", string(event))
		if refuses {
			decision := "deny"
			if a.Ask {
				decision = "ask"
			}
			text("permissionDecision", decision)
			text("permissionDecisionReason", a.Reason)
		}
		text("additionalContext", a.Context)
		e.ObjEnd()
	}
	e.ObjEnd()
	return append(e.Bytes(), '\n')
}
