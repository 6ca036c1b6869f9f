package web

import (
	"context"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"stopgate/server/report"
)

const machineEventsPath = "/machines/events"

// machineEventList is a page of the events behind one count of the machines page.
type machineEventList struct {
	*scope
	subset report.Subset
	page   report.Page[report.MachineEvent]
	// machine is the id that the URL asks for, if any.
	machine string
}

func machineEvents(ctx context.Context, s *scope) (_ templ.Component, err error) {
	s.listOnly = true
	l := &machineEventList{scope: s, machine: address(ctx).Query().Get("machine")}
	if l.subset, err = s.Subset(report.ActivitySubsets); err != nil {
		return nil, err
	}
	l.page, err = s.MachineEvents(ctx)
	return machineEventsPage(l), err
}

func (l *machineEventList) heading() string {
	switch rows := l.page.Rows; {
	case l.machine == "":
		return l.subset.Title
	case len(rows) == 0:
		return l.subset.Title + " on one machine"
	default:
		return l.subset.Title + " on " + machineName(rows[0].Machine, rows[0].MachineName)
	}
}

func (l *machineEventList) columns(ctx context.Context) []column[report.MachineEvent] {
	type row = report.MachineEvent
	columns := []column[row]{textColumn("Time", func(r row) templ.Component { return cell(l.when(r.Time), momentAnchor(ctx, r.Session, r.ID)) })}
	switch l.subset.Name {
	case "pauses":
		columns = append(columns, textColumn("For", func(r row) templ.Component {
			if r.Until == nil {
				return cell(none, "")
			}
			return cell(elapsed(r.Until.Sub(r.Time).Round(time.Minute)), "")
		}))
	case "unchecked", "tampering", "faults":
		columns = append(columns, textColumn("Cause", func(r row) templ.Component { return cell(spaced(r.Code), "") }))
	default:
		columns = append(columns,
			numberColumn("Took", func(r row) templ.Component { return cell(inMillis.format(float64(r.Micros)/1000), "") }),
			textColumn("Verdict", func(r row) templ.Component { return word(r.Verdict) }),
			textColumn("Action", func(r row) templ.Component { return actionCell(r.Judgement) }))
	}
	if l.machine == "" {
		columns = append(columns, textColumn("Machine", func(r row) templ.Component {
			return nameCell(machineName(r.Machine, r.MachineName), relink(ctx, "machine", strconv.FormatInt(r.Machine, 10)))
		}))
	}
	// The filters choose machines here, so each row may be of any project.
	return append(columns,
		textColumn("Person", func(r row) templ.Component { return cell(nameOr(r.Person), relink(ctx, "person", nameOr(r.Person))) }),
		textColumn("Project", func(r row) templ.Component { return projectCell(ctx, r.Project) }))
}
