package main

import "fmt"

const healthStore = "health-store"

func (b *bench) health() error {
	times, err := b.alternate(b.rounds, b.importScans(healthStore), b.headwater(healthStore, "certify", "health", "--format", "json"))
	if err != nil {
		return err
	}
	if err := b.checkHealth(); err != nil {
		return err
	}
	b.reportRatio("Endorsement health, against the first import", times[1], times[0], 1)
	return nil
}

// checkHealth makes sure that the time is of a right answer: nothing has been approved, so every badge is flagged.
func (b *bench) checkHealth() error {
	flagged, err := b.rows(healthStore, "certify", "health", "--flag", "badge_without_approval")
	if err != nil {
		return err
	}
	certified, err := b.rows(healthStore, "list", "--endorsement", "certified")
	if err == nil && (len(flagged) != len(certified) || len(certified) == 0) {
		err = fmt.Errorf("%d badges are flagged as having no approval, of %d", len(flagged), len(certified))
	}
	return err
}
