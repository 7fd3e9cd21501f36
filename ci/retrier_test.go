package ci

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// outage is a call that fails until end.
func outage(end time.Time, err error) func() error {
	return func() error {
		if time.Now().Before(end) {
			return err
		}
		return nil
	}
}

var errDown = errors.New("GitHub answered 502")

func TestHowLongACallIsRepeated(t *testing.T) {
	for what, c := range map[string]struct {
		err         error
		lasts       time.Duration
		works       bool
		least, most time.Duration
	}{
		"a short outage":         {errDown, 55 * time.Second, true, 55 * time.Second, time.Minute},
		"a long outage":          {errDown, time.Hour, false, time.Minute, 65 * time.Second},
		"a short rate limit":     {rateLimited{2 * time.Minute}, 2 * time.Minute, true, 2 * time.Minute, 2 * time.Minute},
		"a rate limit that lies": {rateLimited{time.Second}, time.Hour, false, time.Minute, 65 * time.Second},
		"the hourly rate limit":  {rateLimited{time.Hour}, time.Hour, false, 0, 0},
		"an expired token":       {errExpired, time.Hour, false, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			err := new(retrier).retry(t.Context(), outage(began.Add(c.lasts), c.err))
			if took := time.Since(began); (err == nil) != c.works || took < c.least || took > c.most {
				t.Errorf("%s: ended with %v after %v", what, err, took)
			}
		})
	}
}

func TestALongOutageIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := new(retrier), time.Now()
		for range 24 {
			equal(t, "error", p.retry(t.Context(), outage(began.Add(time.Hour), errDown)), errDown)
		}
		if took := time.Since(began); took > 2*time.Minute {
			t.Errorf("24 calls took %v", took)
		}
		time.Sleep(5 * time.Minute)
		equal(t, "a later outage", p.retry(t.Context(), outage(time.Now().Add(40*time.Second), errDown)), nil)
	})
}

func TestCancellingEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		later, stop := outlasting(ctx, grace)
		defer stop()
		began := time.Now()
		time.AfterFunc(time.Second, cancel)
		equal(t, "error", new(retrier).retry(later, outage(began.Add(time.Hour), errDown)), errDown)
		equal(t, "time", time.Since(began), time.Second+grace)
	})
}
