package doctor

import (
	"context"
	"errors"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/journal"
	"stopgate/agent/shipper"
)

const (
	// serverTimeout is how long a person waits to hear that the server does not answer.
	serverTimeout = 10 * time.Second
	// maxClockError is well above a call's duration, and below what would misplace events on a chart.
	maxClockError = 2 * time.Minute
	// lateBacklog is twice the shipper's longest back-off for a server that is down.
	lateBacklog = 4 * time.Minute

	setClock = "Set this machine's clock, and turn on its time synchronisation."
)

func (e *exam) checkTeam(ctx context.Context) {
	if fault := shipper.Fault(e.home); fault != "" {
		e.add("backlog", Failed, "Mend that, then run stopgate flush.", "the shipper: %s", fault)
	}
	status, err := shipper.ReadStatus(e.home)
	var serverClock time.Time
	switch {
	case err != nil:
		e.add("server", Failed, "Run stopgate join again.", "%v", err)
	case status == nil:
		e.pass("server", "none, so there is no backlog and nothing leaves this machine")
	default:
		e.checkBacklog(status)
		serverClock = e.checkServer(ctx, status)
	}
	e.checkClock(serverClock)
}

func (e *exam) checkBacklog(status *shipper.Status) {
	const name = "backlog"
	switch {
	case status.Backlog > 0 && status.Outage != nil:
		e.add(name, Warning, status.Outage.Failure.Remedy()+" Then run stopgate flush.", "events waiting: %d; %s", status.Backlog, status.Outage.Failure.Message)
	case status.Backlog > 0 && e.now.Sub(e.lastRecord()) > lateBacklog:
		e.add(name, Warning, "Run stopgate flush.", "events waiting: %d, and nothing is sending them", status.Backlog)
	default:
		e.pass(name, "events waiting: %d", status.Backlog)
	}
	if status.Quarantined > 0 {
		e.add(name, Warning, "Show the reasons in "+status.Quarantine+" to the server's operator.", "events that the server refused: %d", status.Quarantined)
	}
	if dropped := status.Dropped.Total(); dropped > 0 {
		e.add(name, Warning, "See the causes in stopgate status, and check the disk's free space.", "events lost since joining: %d", dropped)
	}
}

// checkServer returns the server's clock as it was at the start of the exam, or the zero time.
func (e *exam) checkServer(ctx context.Context, status *shipper.Status) (clock time.Time) {
	const name = "server"
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	server, err := shipper.Inquire(e.home)
	if err == nil {
		defer server.Close()
		clock, err = server.Hello(ctx)
	}
	if err != nil {
		fix := "Run stopgate join again."
		if failure, ok := errors.AsType[*shipper.Failure](err); ok {
			fix = failure.Remedy()
		}
		e.add(name, Failed, fix, "%s: %v", status.Server, err)
		return time.Time{}
	}
	if !clock.IsZero() {
		clock = clock.Add(-time.Since(e.now))
	}
	e.pass(name, "%s knows this machine as %s", status.Server, status.User)
	if release, err := server.Release(ctx); err == nil && len(release.Checksums) > 0 && release.Version != event.Version {
		e.add(name, Warning, "Run stopgate upgrade.", "it hands out version %s, and this is %s", release.Version, event.Version)
	}
	return clock
}

func (e *exam) checkClock(server time.Time) {
	const name = "clock"
	switch ahead, last := e.now.Sub(server).Round(time.Second), e.lastRecord(); {
	case !server.IsZero() && ahead > maxClockError:
		e.add(name, Failed, setClock, "%v ahead of the server's", ahead)
	case !server.IsZero() && ahead < -maxClockError:
		e.add(name, Failed, setClock, "%v behind the server's", -ahead)
	case !server.IsZero():
		e.pass(name, "within %v of the server's", maxClockError)
	case last.Sub(e.now) > maxClockError:
		e.add(name, Warning, setClock, "it has gone back by %v since the last record in the log", last.Sub(e.now).Round(time.Second))
	default:
		e.pass(name, "it has not gone back; there is no server's to compare it with")
	}
}

// lastRecord returns when a hook last wrote to the journal, or the zero time. A request's time is its transcript's.
func (e *exam) lastRecord() time.Time {
	for record := range journal.Backward(e.home, func(line journal.Line) bool { return line.Type != event.TypeRequest }) {
		return record.Time
	}
	return time.Time{}
}
