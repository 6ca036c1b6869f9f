package engine

import (
	"slices"
	"strconv"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
)

const (
	// MaxBlocks is how often one turn is sent back. An agent that has not complied by then will not.
	MaxBlocks = 2
	// MaxBlocksWithProgress applies while each round leaves less to do. The client itself stops at eight.
	MaxBlocksWithProgress = 8
)

// stop decides a Stop event, whose rules have run.
func (r *run) stop() {
	assessment, err := r.in.Assess()
	if err != nil {
		r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return f.wire.Mode == event.Block })
		record := r.judged(event.TypeStop, r.speak(false))
		record.Verdict, record.Code = event.Unchecked, r.fail(err)
		r.Records = append(r.Records, record)
		return
	}
	log, _ := r.in.Log() // It was read for the assessment.
	r.enterTurn(log)

	record := r.judged(event.TypeStop, r.speak(r.mayBlock()))
	record.Verdict, record.Attempt = assessment.Verdict, r.state.Blocks
	if record.Verdict != event.Contradicted && slices.ContainsFunc(r.findings, func(f finding) bool { return f.wire.Rule == policy.WeakenedTests }) {
		record.Verdict = event.Unproven
	}
	if worst := assessment.Worst(); worst != nil {
		if record.Detail.Timeline = timeline(worst, log); record.Detail.Claim == "" {
			record.Detail.Claim = worst.Claim.Text
		}
	}
	if record.Verdict == event.Unchecked {
		record.Code = event.FaultTranscript // a subagent's is missing
	}
	record.Detail.Offset = log.Offset()
	r.Records = append(r.Records, record)
	r.resolveBlocks(log, record.Judgement)

	switch {
	case record.Action == event.Blocked:
		r.state.Blocks++
		r.state.Open = append(r.state.Open, OpenBlock{record.ID, log.Offset()})
	case record.Verdict == event.Disclosed || record.Verdict == event.Unproven || record.Verdict == event.Contradicted:
		r.state.Settled = log.Offset()
	}
}

// enterTurn closes what earlier turns left open, if this is the first stop of a new one.
func (r *run) enterTurn(log *evidence.Log) {
	defer func() { r.state.Judged = log.Offset() }()
	turn, start := r.in.Turn, &evidence.Entry{}
	if turn != "" && turn == r.state.Turn {
		return
	}
	for start = range log.Entries() {
		if start.Turn {
			break
		}
	}
	if turn == "" {
		turn = "@" + strconv.FormatInt(start.Offset, 10)
	}
	if turn == r.state.Turn {
		return
	}
	// Background work that reports may still answer a block.
	if start.Kind != evidence.Report {
		r.abandonBlocks(log)
	}
	r.unjudgedTurns(log, start.Offset)
	r.state.Turn, r.state.Blocks, r.state.Remaining = turn, 0, 0
}

// mayBlock applies the block budget. The client's stop_hook_active is no guide: any hook's block sets it.
func (r *run) mayBlock() bool {
	remaining := 0
	for _, f := range r.findings {
		if f.wire.Mode == event.Block {
			remaining += f.Remaining
		}
	}
	progress := 0 < remaining && remaining < r.state.Remaining
	r.state.Remaining = remaining
	return r.state.Blocks < MaxBlocks || progress && r.state.Blocks < MaxBlocksWithProgress
}

// closeSession accounts for whatever the session leaves open.
func (r *run) closeSession() {
	log, err := r.in.Log()
	if err != nil {
		r.closeBlocks(event.ResultAbandoned)
		return // a session in which nothing was said has no transcript
	}
	r.abandonBlocks(log)
	r.unjudgedTurns(log, log.Offset())
	r.state.Judged = log.Offset()
}

// unjudgedTurns records as unchecked each turn that began since the last stop,
// and before an offset, in which the agent did something. Esc, an API error and
// a turn limit all end a turn without a Stop event.
func (r *run) unjudgedTurns(log *evidence.Log, before int64) {
	if !r.state.Started.Before(r.in.Now) {
		return // what came before the hook first saw the session is not its concern
	}
	var (
		code  event.Code
		first = len(r.Records)
		last  *evidence.Entry
	)
	for e := range log.Entries() {
		if e.Helper || e.Offset >= before {
			continue
		}
		// A fork starts with a copy of turns that are older than the session.
		if e.Offset < r.state.Judged || e.Time.Before(r.state.Started) {
			break
		}
		switch {
		case e.Turn && slices.ContainsFunc(r.state.Lost, func(at int64) bool { return e.Offset < at && at <= before }):
			code = ""
		case e.Turn && code != "":
			record := r.record(event.TypeStop)
			record.Time, record.Code, code = last.Ended.UTC(), code, ""
			record.Verdict, record.Action = event.Unchecked, event.Allowed
			r.Records = slices.Insert(r.Records, first, record)
		case e.Turn || code != "":
		case e.Kind == evidence.APIError:
			code, last = event.FaultAPIError, e
		case e.Kind != evidence.Interrupt && e.Kind != evidence.Compaction && e.Kind != evidence.PlanMode && e.Kind != evidence.Prompt:
			code, last = event.FaultNoStop, e
		}
		if e.Turn {
			before = e.Offset
		}
	}
}
