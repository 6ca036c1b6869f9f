package evidence

import (
	"path"
	"strings"

	"stopgate/agent/check"
)

// Watches reports whether the fact is a look at the log of something that keeps
// running, such as a development server that recompiles, and showed no trouble.
func (f *Fact) Watches() bool {
	switch {
	case f.Entry.Kind == Report && f.Entry.Result().Running:
	case f.Role == Lookup && strings.HasSuffix(f.Query(), ".output") && strings.Contains(f.Query(), "/tasks/"):
	case f.Step.Observes && strings.Contains(f.Step.Text, "log"), f.Step.Tool == "journalctl",
		f.Role == Lookup && (strings.HasSuffix(f.Query(), ".log") || strings.HasSuffix(f.Query(), "nohup.out")):
		if check.EndsBadly(f.Entry.Result().Output) {
			return false
		}
	default:
		return false
	}
	output := f.Entry.Result().Output
	v := check.Sniff(output)
	return strings.TrimSpace(output) != "" && f.Entry.Succeeded() && v.Outcome != check.Failed && v.Kinds&check.Test == 0
}

// sequel gathers what came after a point in the history and may tell how a check ended.
type sequel struct {
	reports []*Entry
	// reads are the lookups since the nearest check, one of which may have read its log.
	reads []*Fact
}

// maxReads is how many of the lookups after a check are searched for its log.
const maxReads = 8

// settle returns the fact with the outcome that later entries give it.
func (s *sequel) settle(f *Fact) *Fact {
	switch {
	case f.Entry.Kind == Report:
		s.reports = append(s.reports, f.Entry)
	case f.Role == Lookup:
		s.reads = append(s.reads[max(0, len(s.reads)-maxReads+1):], f)
	case f.Role == Check && (f.Verdict.Outcome == check.Pending || f.Verdict.Outcome == check.Unknown):
		settled := *f
		s.applyReport(&settled)
		s.applyLog(&settled)
		return &settled
	}
	return f
}

func (s *sequel) applyReport(f *Fact) {
	task := f.Entry.Result().Task
	if f.Verdict.Outcome != check.Pending || f.Entry.steps == nil || task == "" {
		return
	}
	var end *Result
	for _, report := range s.reports {
		if r := report.Result(); r.Task == task && !r.Running && !r.Refused && (end == nil || len(r.Output) > len(end.Output)) {
			end = r
		}
	}
	if end != nil {
		f.Verdict = judge(f.Entry.steps, end, end.Exit != 0)[f.index]
	}
}

// applyLog takes the outcome from a later reading of the file that the check wrote to.
func (s *sequel) applyLog(f *Fact) {
	for _, read := range s.reads {
		query, task := read.Query(), f.Entry.Result().Task
		if (task == "" || !strings.Contains(query, task)) && (f.Step.Log == "" || !strings.Contains(query, path.Base(f.Step.Log))) {
			continue
		}
		if v := check.Sniff(read.Entry.Result().Output); v.Outcome != check.Unknown {
			f.Verdict = v
			return
		}
	}
}
