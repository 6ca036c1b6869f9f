package shipper

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

// silentOnce joins through a proxy that leaves the next call unanswered until its caller gives up.
func silentOnce(t *testing.T) (r *rig, called <-chan struct{}) {
	r = newRig(t)
	var silent atomic.Bool
	calls := make(chan struct{}, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !silent.Swap(false) {
			r.ServeHTTP(w, request)
			return
		}
		calls <- struct{}{}
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	}))
	t.Cleanup(proxy.Close)
	_, err := Join(t.Context(), r.dir, Options{Server: Server{URL: proxy.URL, Token: testToken}})
	must(t, err)
	silent.Store(true)
	return r, calls
}

func TestAFlushTakesOverFromAShipperThatWaitsForAnAnswer(t *testing.T) {
	r, called := silentOnce(t)
	r.stops(teamProject, "a")
	outage := make(chan *Outage)
	go func() {
		m, _ := loadMembership(r.dir)
		unlock, _ := home.Lock(r.dir.Path(deliveryLock), 0)
		_ = newShift(r.dir, time.Now()).deliver(t.Context(), m, time.Now())
		p := loadProgress(r.dir, m.link)
		unlock()
		outage <- p.Outage
	}()
	<-called
	r.flush()
	r.expect("a")
	if o := <-outage; o != nil {
		t.Errorf("the shipper sat out its call: %+v", o)
	}
}

func TestASilentServerIsANetworkFailure(t *testing.T) {
	r, _ := silentOnce(t)
	m, err := loadMembership(r.dir)
	must(t, err)
	d := newDelivery(r.dir, m)
	d.helloTimeout = 50 * time.Millisecond
	failure, ok := errors.AsType[*Failure](d.run(t.Context()))
	if want := "the server cannot be reached: no answer within 50ms"; !ok || failure.Cause != CauseNetwork || failure.Message != want {
		t.Errorf("got %+v, want %q", failure, want)
	}
}

func TestARewindSendsTheEnrolmentAgainAndNothingBeforeIt(t *testing.T) {
	r := newRig(t)
	r.stops(teamProject, "before")
	r.join(Options{})
	r.appendRaw(`{"event":{"id":"torn`)
	r.stops(teamProject, "a")
	r.flush()
	must(t, Rewind(r.dir))
	r.flush()
	r.expect("a", "a")
	if dropped := r.status().Dropped; dropped != (Drops{Torn: 1}) {
		t.Errorf("dropped %+v, want the torn record counted once", dropped)
	}
}

func TestAnAcknowledgementMustAccountForEveryEvent(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "a", "b")
	r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool {
		return json.NewEncoder(w).Encode(event.Ack{Service: event.Service, Batch: batch.ID, Accepted: 1}) == nil
	})
	if result := r.flush(); result.Left != 2 {
		t.Errorf("got %+v, want both events kept", result)
	}
}

func TestAQuarantineThatCannotBeWrittenHoldsNothingUp(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "refused")
	must(t, os.Mkdir(r.dir.Path(teamFolder, quarantineFile), home.DirMode))
	r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool {
		if len(batch.Events) > 0 {
			problem(w, http.StatusBadRequest, "no")
		}
		return len(batch.Events) > 0
	})
	if _, err := Flush(t.Context(), r.dir); err == nil {
		t.Error("the fault was not reported")
	}
	if status := r.status(); status.Backlog != 0 || status.Quarantined != 1 {
		t.Errorf("%d events wait and %d are quarantined, want 0 and 1", status.Backlog, status.Quarantined)
	}
}
