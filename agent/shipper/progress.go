package shipper

import (
	"time"

	"stopgate/agent/home"
	"stopgate/agent/journal"
)

const progressFile = "progress.json"

// progress is how far an enrolment's delivery has come. The counts are saved
// with the cursor in one write, so that a crash counts nothing twice.
type progress struct {
	Enrolment string `json:"enrolment"`
	// Backfill is that of the link for which the cursor last went back to the start.
	Backfill time.Time        `json:"backfill,omitzero"`
	Cursor   journal.Position `json:"cursor"`

	Quarantined int64 `json:"quarantined"`
	Dropped     Drops `json:"dropped"`

	// Delivered is when the server last answered a batch. Reported says that it knows the counts above.
	Delivered time.Time `json:"delivered,omitzero"`
	Reported  bool      `json:"reported"`
	Outage    *Outage   `json:"outage,omitempty"`
}

// Drops counts the events that were lost before they could be sent, by reason.
type Drops struct {
	// Evicted events made room under the journal's size cap.
	Evicted int64 `json:"evicted"`
	// Torn records were cut short by a crash or a full disk.
	Torn int64 `json:"torn"`
	// Unwritten records met a full disk.
	Unwritten int64 `json:"unwritten"`
}

// Total returns the drops for all reasons.
func (d Drops) Total() int64 { return d.Evicted + d.Torn + d.Unwritten }

// Outage is a run of failed attempts, and the last one's failure.
type Outage struct {
	Failure  Failure   `json:"failure"`
	Since    time.Time `json:"since"`
	Last     time.Time `json:"last"`
	Attempts int       `json:"attempts"`
	RetryAt  time.Time `json:"retry_at"`
}

// loadProgress cannot fail: without a usable file, delivery starts again from
// where the machine joined, and the server stores nothing twice.
func loadProgress(dir home.Dir, l link) progress {
	var p progress
	if _, err := home.Load(dir.Path(teamFolder, progressFile), &p); err != nil || p.Enrolment != l.Enrolment {
		p = progress{Enrolment: l.Enrolment, Cursor: l.Start}
	}
	if !p.Backfill.Equal(l.Backfill) {
		p.Backfill, p.Cursor = l.Backfill, journal.Position{}
	}
	if p.Outage != nil && p.Outage.Last.Before(l.Renewed) {
		p.Outage = nil
	}
	if unwritten := journal.Unwritten(dir) - l.Unwritten; unwritten > p.Dropped.Unwritten {
		p.Dropped.Unwritten, p.Reported = unwritten, false
	}
	p.Reported = p.Reported && !p.Delivered.Before(l.Renewed)
	return p
}

func (p *progress) save(dir home.Dir) error {
	return home.Save(dir.Path(teamFolder, progressFile), p)
}

func (p *progress) fail(f *Failure, now time.Time) {
	if p.Outage == nil {
		p.Outage = &Outage{Since: now}
	}
	o := p.Outage
	o.Attempts++
	o.Failure, o.Last, o.RetryAt = *f, now, now.Add(f.backOff(o.Attempts))
}

// backingOff is false once the clock has been set back, which could otherwise stretch the wait to years.
func (p *progress) backingOff(now time.Time) bool {
	return p.Outage != nil && now.Before(p.Outage.RetryAt) && !now.Before(p.Outage.Last)
}
