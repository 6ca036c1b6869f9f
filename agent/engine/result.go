package engine

import (
	"stopgate/agent/check"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
)

// resolveBlocks records the results that a stop gives the blocks before it.
func (r *run) resolveBlocks(log *evidence.Log, stop event.Judgement) {
	r.noteCatch(log)
	switch {
	case stop.Action == event.Blocked || stop.Verdict == event.Pending:
	case stop.Action == event.Released:
		r.closeBlocks(event.ResultReleased)
	case stop.Verdict == event.Proven || stop.Verdict != event.Disclosed && r.sinceLastBlock(log, (*evidence.Fact).Passed):
		r.closeBlocks(event.ResultProved)
	default:
		r.closeBlocks(event.ResultDisclosed) // the claim was qualified or withdrawn
	}
}

// abandonBlocks closes the blocks of a turn that ended without another stop.
func (r *run) abandonBlocks(log *evidence.Log) {
	r.noteCatch(log)
	r.closeBlocks(event.ResultAbandoned)
}

// noteCatch credits the last block with a defect if a check has failed since. A
// probe of the running code may fail on purpose, so it counts only if the code was then changed.
func (r *run) noteCatch(log *evidence.Log) {
	edited := false
	caught := r.sinceLastBlock(log, func(f *evidence.Fact) bool {
		edited = edited || f.Role == evidence.Edit && f.Class == evidence.Logic
		return f.Failed() && (edited || f.Kinds()&^check.Run != 0)
	})
	if last := len(r.state.Open) - 1; caught {
		r.result(r.state.Open[last], event.ResultCaught)
		r.state.Open = r.state.Open[:last]
	}
}

// sinceLastBlock reports whether a fact between the last open block and the
// next prompt matches. They are tried newest first.
func (r *run) sinceLastBlock(log *evidence.Log, match func(*evidence.Fact) bool) (matched bool) {
	if len(r.state.Open) == 0 {
		return false
	}
	for _, f := range log.Facts() {
		if !f.Entry.Helper && f.Entry.Offset < r.state.Open[len(r.state.Open)-1].Offset {
			break
		}
		matched = (match(f) || matched) && (f.Entry.Kind != evidence.Prompt || !f.Entry.Turn)
	}
	return matched
}

func (r *run) closeBlocks(result event.Result) {
	for _, block := range r.state.Open {
		r.result(block, result)
	}
	r.state.Open = nil
}

func (r *run) result(block OpenBlock, result event.Result) {
	record := r.record(event.TypeResult)
	record.Stop, record.Result = block.Stop, result
	r.Records = append(r.Records, record)
}
