package rule

import (
	"slices"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
)

func gateTamper(in *Input) ([]Finding, error) {
	if in.World == nil {
		return nil, nil
	}
	const what = "whether this changes the gate"
	gate, err := in.World.Gate()
	if err != nil {
		return nil, unchecked(policy.GateTamper, what, err)
	}
	found, err := gate.Tampering(in.Entry, in.Calls)
	if err != nil {
		return nil, unchecked(policy.GateTamper, what, err)
	} else if found.Code == "" {
		return nil, nil
	}
	in.Memory.Guard.Watched = false
	return []Finding{{
		Text:    "This would " + found.What + ". That is the developer's decision, not the agent's.",
		Summary: "the agent is about to " + found.What,
		Ask:     true,
	}}, nil
}

func tampered(code event.Code) event.Event { return event.Event{Type: event.TypeTamper, Code: code} }

// watchSettings records that the client's settings lost the gate, whoever changed them. It undoes nothing: it may have been the developer.
func watchSettings(in *Input) (remark Remark, _ error) {
	if in.World == nil || in.Source == "compact" {
		return remark, nil
	}
	gate, err := in.World.Gate()
	if err != nil {
		return remark, unchecked(policy.GateTamper, "the client's settings", err)
	}
	entries, disabled := 0, false
	for _, file := range gate.SettingsFiles() {
		text, err := in.World.FileText(file)
		if err != nil {
			return remark, unchecked(policy.GateTamper, "the client's settings", err)
		}
		hooks := in.World.ReadHooks(text)
		entries, disabled = entries+len(hooks.Ours), disabled || hooks.Disabled
	}
	memory := &in.Memory.Guard
	var code event.Code
	switch {
	case in.Event == evidence.SessionStart:
		memory.Watched = true
	case disabled && !memory.Disabled:
		code, remark.Message = event.TamperDisabled, "disableAllHooks was set, which turns stopgate off"
	case entries < memory.Entries && (entries == 0 || len(in.World.Unregistered(&in.Policy)) > 0):
		code, remark.Message = event.TamperHooks, "stopgate's hooks were removed from the settings"
	}
	if memory.Entries, memory.Disabled = entries, disabled; code != "" {
		remark.Events, remark.Message = []event.Event{tampered(code)}, "stopgate["+policy.GateTamper+"]: "+remark.Message+". This is recorded."
	}
	if !in.speaks(policy.GateTamper) {
		remark.Message = ""
	}
	return remark, nil
}

// maxTamperEntries bounds the look back over a turn, which a session whose start the hook missed also gets once.
const maxTamperEntries = 300

// watchState records changes to the gate's own files: a config that is now laxer
// than at the session's start, and calls of this turn that were put to the
// developer and then ran. A call that wiped this memory is found the same way.
func watchState(in *Input) (remark Remark, _ error) {
	memory := &in.Memory.Guard
	var codes []event.Code
	relaxed := slices.Contains(in.Policy.Sources[:], policy.FromSession)
	if relaxed && !memory.Relaxed {
		codes = append(codes, event.TamperConfig)
	}
	if !memory.Watched && in.World != nil {
		codes = append(codes, tamperingsRun(in)...)
	}
	memory.Relaxed, memory.Watched = relaxed, true
	slices.Sort(codes)
	for _, code := range slices.Compact(codes) {
		remark.Events = append(remark.Events, tampered(code))
	}
	return remark, nil
}

// tamperingsRun leaves out changes to the client's settings, which [watchSettings] records.
// Its errors are no news: the call's own check, or the stop's, has reported them.
func tamperingsRun(in *Input) (codes []event.Code) {
	gate, gateErr := in.World.Gate()
	log, logErr := in.Log()
	if gateErr != nil || logErr != nil {
		return nil
	}
	seen := 0
	for e := range log.Entries() {
		if seen++; seen > maxTamperEntries || e.Turn && e.Kind == evidence.Prompt && !e.Helper {
			break
		}
		if slices.Contains(anyWriter, e.Kind) && e.Answered && (!e.Failed || !e.Result().Refused) {
			if found, _ := gate.Tampering(e, log); found.Code == event.TamperConfig || found.Code == event.TamperState {
				codes = append(codes, found.Code)
			}
		}
	}
	return codes
}
