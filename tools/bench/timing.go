package main

import (
	"fmt"
	"slices"
	"time"
)

// rounds is how often each side of a timed row runs.
const rounds = 5

// timing is how long each round of one side took.
type timing []time.Duration

// race has the sides take turns, so that a busy spell of the machine slows both.
func race(ours, peer func() time.Duration) (ourTiming, peerTiming timing) {
	for range rounds {
		ourTiming = append(ourTiming, ours())
		peerTiming = append(peerTiming, peer())
	}
	return ourTiming, peerTiming
}

// median is in seconds. It alone decides whether a row holds.
func (t timing) median() float64 {
	return slices.Sorted(slices.Values(t))[len(t)/2].Seconds()
}

// over is the ratio of the medians.
func (t timing) over(peer timing) float64 {
	return t.median() / peer.median()
}

// String gives the median and the range.
func (t timing) String() string {
	return fmt.Sprintf("%.2f s (%.2f to %.2f)", t.median(), slices.Min(t).Seconds(), slices.Max(t).Seconds())
}
