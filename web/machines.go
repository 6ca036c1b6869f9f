package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"stopgate/server/auth"
	"stopgate/server/report"
)

func machines(ctx context.Context, s *scope) (templ.Component, error) {
	var totals compared[report.Fleet]
	var page report.Page[report.Machine]
	err := gather(ctx, into(&totals.before, s.PreviousSoFar().Fleet), func(ctx context.Context) (err error) {
		page, totals.now, err = s.MachinesAndFleet(ctx)
		return err
	})
	return machinesPage(s, totals, page), err
}

func (h *Handler) revokeMachine(w http.ResponseWriter, r *http.Request) error {
	id, _ := strconv.ParseInt(chi.URLParam(r, "id"), 10, 64) // No machine has the id 0.
	err := h.Auth.RevokeMachine(r.Context(), id)
	switch {
	case errors.Is(err, auth.ErrUnknown):
		render(w, r, http.StatusNotFound, errorPage("Not found", "There is no such machine, or it is another person's."))
	case err != nil:
		return err
	default:
		http.Redirect(w, r, link(withAddress(r), "/machines"), http.StatusSeeOther)
	}
	return nil
}

// silentCount leaves out the machines that the viewer cannot see, and so cannot put right.
func silentCount(s *scope, fleet report.Fleet, shown []report.Machine) (n int64) {
	if !s.OwnOnly() {
		return fleet.Silent
	}
	for _, m := range shown {
		if m.State == report.Silent {
			n++
		}
	}
	return n
}

func meanMillis(a report.Activity) float64 { return ratio(a.HookMicros, a.HookCalls) / 1000 }

var fleetMetrics = []metric[report.Fleet]{
	{
		label: "Reporting", hint: "Machines that are reporting stops", unit: inCount, better: 1, path: "/machines",
		value: func(f report.Fleet) float64 { return float64(f.Reporting) },
	}, {
		label: "Sessions with a stop", hint: "The share of sessions that reported one", unit: inPercent, better: 1, path: "/sessions",
		value: func(f report.Fleet) float64 { return 100 * ratio(f.SessionsWithStop, f.Sessions) },
	}, {
		label: "Unchecked stops", hint: "Stops that the gate could not judge", unit: inCount, better: -1, path: machineEventsPath, show: "unchecked",
		value: func(f report.Fleet) float64 { return float64(f.Unchecked) },
	}, {
		label: "Hook latency", hint: "The mean time to decide", unit: inMillis, better: -1, path: machineEventsPath, show: "calls",
		value: func(f report.Fleet) float64 { return meanMillis(f.Activity) },
	}, {
		label: "Pauses", hint: "Times that someone paused the gate", unit: inCount, better: -1, path: machineEventsPath, show: "pauses",
		value: func(f report.Fleet) float64 { return float64(f.Pauses) },
	}, {
		label: "Tampering", hint: "Changes to the gate's settings or state", unit: inCount, better: -1, path: machineEventsPath, show: "tampering",
		value: func(f report.Fleet) float64 { return float64(f.Tampers) },
	},
}

func machineName(id int64, name string) string {
	if id == 0 {
		return "Erased"
	}
	return cmp.Or(name, fmt.Sprint("Machine ", id))
}

func machineColumns(ctx context.Context, s *scope) []column[report.Machine] {
	type row = report.Machine
	behind := func(m row, show string) string {
		return link(ctx, machineEventsPath, "machine", fmt.Sprint(m.ID), "show", show)
	}
	return []column[row]{
		textColumn("Machine", func(m row) templ.Component {
			return twoLines(nameCell(machineName(m.ID, m.Name), behind(m, "")), nameOr(m.Person), "")
		}),
		textColumn("State", func(m row) templ.Component { return twoLines(word(m.State), "seen "+ago(s.Now.Sub(m.LastSeen)), "") }),
		numberColumn("Stops", func(m row) templ.Component {
			return twoLines(countCell(m.Stops, behind(m, "stops")), counted(m.Sessions, "session"), link(ctx, "/sessions", "person", nameOr(m.Person)))
		}),
		numberColumn("Hook", func(m row) templ.Component {
			mean := cell(inMillis.format(meanMillis(m.Activity)), behind(m, "calls"))
			if m.SlowHooks == 0 {
				return mean
			}
			return twoLines(mean, count(m.SlowHooks)+" slow", behind(m, "slow"))
		}),
		numberColumn("Unchecked", func(m row) templ.Component { return countCell(m.Unchecked, behind(m, "unchecked")) }),
		numberColumn("Pauses", func(m row) templ.Component { return alarm(m.Pauses, caution, behind(m, "pauses")) }),
		numberColumn("Tampering", func(m row) templ.Component { return alarm(m.Tampers, danger, behind(m, "tampering")) }),
		countColumn("Backlog", func(m row) int64 { return m.Backlog }),
		numberColumn("Dropped", func(m row) templ.Component { return alarm(m.Dropped+m.Quarantined, caution, "") }),
		textColumn("Versions", func(m row) templ.Component {
			policy := "no policy"
			if m.Policy != 0 {
				policy = fmt.Sprint("policy ", m.Policy)
			}
			return twoLines(cell("agent "+cmp.Or(m.Agent, "unknown")+", "+m.OS, ""), "client "+cmp.Or(m.Client, "unknown")+", "+policy, "")
		}),
		numberColumn("", revokeButton),
	}
}
