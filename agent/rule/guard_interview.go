package rule

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/guard"
	"stopgate/agent/policy"
)

func interview(in *Input) (Remark, error) {
	memory := &in.Memory.Guard
	switch {
	case in.Event == evidence.SessionStart:
		memory.Interviewed = memory.Interviewed && in.Source != "compact" && in.Source != "clear"
	case !in.Planning || !in.Attended || in.Notification || in.Helper != "" || !in.speaks(policy.Interview):
	case memory.Interviewed:
		return Remark{Context: guard.Reminder}, nil
	default:
		memory.Interviewed = true
		return method(in), nil
	}
	return Remark{}, nil
}

// method gives the team's method, or else the built-in one and the reason.
func method(in *Input) Remark {
	builtin := Remark{Context: guard.Method(in.Config.OptionSentences)}
	if in.Config.MethodFile == "" || in.World == nil {
		return builtin
	}
	text, err := in.World.FileText(in.Config.MethodFile)
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch size := len(utf16.Encode([]rune(text))); { // as the client counts
	case err != nil:
	case size == 0:
		err = errors.New(in.Config.MethodFile + " is missing or empty")
	case size >= claude.MaxContextRunes:
		err = fmt.Errorf("%s has %d characters, and must have fewer than %d", in.Config.MethodFile, size, claude.MaxContextRunes)
	default:
		return Remark{Context: text}
	}
	builtin.Message = "stopgate[" + policy.Interview + "]: " + err.Error() + ". The agent was given the built-in method."
	builtin.Events = []event.Event{{Type: event.TypeFault, Code: event.FaultConfig}}
	return builtin
}

func questionQuality(in *Input) ([]Finding, error) {
	boxes := in.Entry.Call().Questions
	if len(boxes) == 0 {
		return nil, unchecked(policy.QuestionQuality, "the question box", errors.New("the call holds no questions"))
	}
	return listed(guard.BoxFaults(boxes, in.Config.OptionSentences),
		"The user may see nothing but this box, and could not answer it well. An option's sentences say what happens, what it suits, "+
			"its cost as a number with its meaning, its risk and how to undo it. Mend all of this and ask again:",
		"a question box is hard to answer"), nil
}
