package web

// tone colours a notice, a badge or a button.
type tone string

const (
	neutral tone = ""
	primary tone = "primary"
	good    tone = "good"
	caution tone = "caution"
	danger  tone = "danger"
	// blank leaves its part of a bar empty.
	blank tone = "blank"
)

// input describes a form's control.
type input struct {
	Name, Label, Value string
	// Type is that of an input element, and "text" if empty.
	Type string
	// Hint stands below the control, and Problem, if there is one, below that.
	Hint, Problem             string
	Placeholder, Autocomplete string
	Required, Autofocus       bool
}

// option is one choice of a select element.
type option struct{ Value, Label string }

// heading is the head of a table's column. An empty Label is announced as "Actions".
type heading struct {
	Label  string
	Number bool
	// Minor gives way on a phone, where the row's own page has it.
	Minor bool
}

func numberHeading(label string) heading { return heading{Label: label, Number: true} }

// headings returns columns of text.
func headings(labels ...string) []heading {
	all := make([]heading, len(labels))
	for i, label := range labels {
		all[i].Label = label
	}
	return all
}
