package engine

import (
	"slices"
	"strings"

	"stopgate/agent/evidence"
	"stopgate/agent/journal"
	"stopgate/agent/rule"
	"stopgate/agent/secret"
)

// maxTimelineSteps keeps a record small. The edit and the deciding check are always there.
const maxTimelineSteps = 10

// timeline lists, oldest first, the evidence on which a claim was judged.
func timeline(s *rule.Standing, log *evidence.Log) (steps []journal.Step) {
	for _, f := range s.Span.Facts {
		if f == s.Check || len(steps) < maxTimelineSteps && (f.Role == evidence.Check || f.Role == evidence.Edit) {
			steps = append(steps, step(f, log))
		}
	}
	if s.Span.Edit != nil {
		steps = append(steps, step(s.Span.Edit, log))
	}
	slices.Reverse(steps)
	return steps
}

func step(f *evidence.Fact, log *evidence.Log) journal.Step {
	s := journal.Step{Time: f.Entry.Time.UTC(), Text: f.Step.Text}
	switch {
	case f.Role == evidence.Edit:
		if s.Kind, s.Outcome = "edit", f.Class.String(); f.Path != "" {
			s.Text = log.Relative(f.Path)
		}
	case f.Role == evidence.Check:
		s.Kind, s.Outcome = f.Kinds().String(), f.Verdict.Outcome.String()
	case f.Role == evidence.Lookup:
		s.Kind, s.Text = "lookup", f.Query()
	case f.Entry.Kind == evidence.Prompt:
		s.Kind, s.Text = "prompt", "the developer reported the result"
	case f.Entry.Kind == evidence.Delegation:
		s.Kind, s.Text = "subagent", "its transcript is missing"
	default:
		s.Kind = "command"
	}
	return s
}

// maxDetailBytes bounds each text in a record, so that the journal's cap is about events and not about prose.
const maxDetailBytes = 4000

// redact masks credentials in what is kept of the session's own words.
func redact(d *journal.Detail) {
	texts := []*string{&d.Reason, &d.Claim, &d.Command}
	for i := range d.Timeline {
		texts = append(texts, &d.Timeline[i].Text)
	}
	for _, text := range texts {
		masked := secret.Redact(*text)
		*text = strings.ToValidUTF8(masked[:min(len(masked), maxDetailBytes)], "")
	}
}
