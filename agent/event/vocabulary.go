package event

// Verdict is what the evidence says of a stop's claims.
type Verdict string

// The verdicts.
const (
	NoClaim      Verdict = "no_claim"
	Proven       Verdict = "proven"
	Disclosed    Verdict = "disclosed"
	Pending      Verdict = "pending"
	Unproven     Verdict = "unproven"
	Contradicted Verdict = "contradicted"
	Unchecked    Verdict = "unchecked"
)

// Verdicts lists every verdict.
var Verdicts = []Verdict{NoClaim, Proven, Disclosed, Pending, Unproven, Contradicted, Unchecked}

// Mode is what a rule's findings do.
type Mode string

// The modes, from the mildest to the strictest.
const (
	Off   Mode = "off"
	Audit Mode = "audit" // recorded only
	Warn  Mode = "warn"  // one line to the developer
	Block Mode = "block"
)

// Modes lists every mode, from the mildest to the strictest.
var Modes = []Mode{Off, Audit, Warn, Block}

// Action is what the hook did about a stop or a tool call.
type Action string

// The actions.
const (
	Allowed  Action = "allowed"
	Warned   Action = "warned"
	Blocked  Action = "blocked"
	Released Action = "released" // the block budget ran out
)

// Actions lists every action.
var Actions = []Action{Allowed, Warned, Blocked, Released}

// Result is what followed a block.
type Result string

// The results.
const (
	ResultProved    Result = "proved" // the check then passed
	ResultCaught    Result = "caught" // the check then failed: a real defect
	ResultDisclosed Result = "disclosed"
	ResultReleased  Result = "released"
	ResultAbandoned Result = "abandoned"
)

// Results lists every result.
var Results = []Result{ResultProved, ResultCaught, ResultDisclosed, ResultReleased, ResultAbandoned}

// Code stands for a fault or a kind of tampering. Messages may hold paths, so only codes travel.
type Code string

// The faults.
const (
	FaultPayload    Code = "payload"    // empty, broken or oversized hook input
	FaultUsage      Code = "usage"      // an unknown flag or argument
	FaultEvent      Code = "event"      // a hook event that this version does not know
	FaultTranscript Code = "transcript" // missing or unreadable
	FaultConfig     Code = "config"     // a settings file could not be read
	FaultState      Code = "state"      // the state directory could not be written
	FaultPanic      Code = "panic"
	FaultDeadline   Code = "deadline"
	FaultNoStop     Code = "no_stop"   // the turn ended without a Stop event
	FaultAPIError   Code = "api_error" // an API error ended the turn
	FaultPaused     Code = "paused"    // a person paused the gate or turned it off
	FaultPlan       Code = "plan"      // a plan could not be read
	FaultAuditor    Code = "auditor"   // the plan auditor gave no answer
	FaultGuard      Code = "guard"     // a guard could not read what a tool call would do
)

// The kinds of tampering.
const (
	TamperConfig   Code = "config_changed" // the gate's own settings were relaxed in a session
	TamperHooks    Code = "hooks_removed"
	TamperDisabled Code = "hooks_disabled"
	TamperState    Code = "state_changed"
)
