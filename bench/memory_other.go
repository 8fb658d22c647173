//go:build !linux

package main

import "os"

// peakMemoryMB is measured only on Linux; 0 leaves the row out.
func peakMemoryMB(*os.ProcessState) float64 { return 0 }
