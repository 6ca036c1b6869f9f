package evidence

// Event is a moment at which a client calls the hook.
type Event string

// The events that the hook acts on.
const (
	SessionStart     Event = "SessionStart"
	SessionEnd       Event = "SessionEnd"
	UserPromptSubmit Event = "UserPromptSubmit"
	PreToolUse       Event = "PreToolUse"
	PostToolUse      Event = "PostToolUse"
	Stop             Event = "Stop"
	StopFailure      Event = "StopFailure"
	Interrupted      Event = "Interrupt"
	SubagentStart    Event = "SubagentStart"
	SubagentStop     Event = "SubagentStop"
	ConfigChange     Event = "ConfigChange"
)

// Trigger is one call of the hook.
type Trigger struct {
	Event Event
	// Session is the client's own id for the session, and Transcript the path of its record.
	Session, Transcript string
	// Turn stays the same over one turn. Older clients leave it empty.
	Turn  string
	Dir   string
	Model string
	// Source is why a session started or ended, which settings changed, or what error ended a turn.
	Source string
	// Text is the prompt, or at a stop the agent's reply.
	Text string
	// Notification says that the prompt is background work reporting, not a person.
	Notification bool
	// File is the settings file that changed.
	File string
	// Planning says that the session is in plan mode, and Attended that a person is at the screen.
	Planning, Attended bool
	// Helper and HelperKind name the subagent that the event is from or about.
	Helper, HelperKind string
	// Entry is the tool call of a tool event, which the history does not hold yet.
	Entry *Entry
	// CallID is the client's id for that call.
	CallID string
	// Tasks are the background work and schedules that outlive a stop.
	Tasks []Task
}

// Task is work that goes on beside the agent.
type Task struct {
	ID string
	// Kind is "shell", "subagent" or "schedule".
	Kind        string
	Description string
}
