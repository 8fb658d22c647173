package ui

import (
	"math"

	"github.com/headwater-bi/headwater/internal/answer"
)

// Point is one bar. A nil Value is unknown, and is drawn unlike 0.
type Point struct {
	Label string
	Value *int
}

// Chart is a bar chart. Its geometry is in per cent, so that it fits any width with text of one size.
type Chart struct {
	Title string
	Bars  []Bar
	Lines []Tick
	Ticks []Tick
	// Unknown reports whether any bar is.
	Unknown bool
}

// Bar is one point, placed.
type Bar struct {
	X, Y, Width, Height float64
	Tip, Figure         string
	Unknown             bool
}

// Tick is a label on an axis.
type Tick struct {
	At   float64
	Text string
}

// NewChart places points whose values count the noun.
func NewChart(title, noun string, points []Point) Chart {
	const mostTicks, mostFigures = 5, 16
	c := Chart{Title: title}
	top := axisTop(points)
	for _, n := range []int{0, top / 2, top} {
		c.Lines = append(c.Lines, Tick{percent(1 - float64(n)/float64(top)), answer.Number(n)})
	}
	slot := 1 / float64(len(points))
	width := min(slot*0.72, 0.08)
	every := (len(points) + mostTicks - 1) / mostTicks
	for i, p := range points {
		middle := (float64(i) + 0.5) * slot
		bar := Bar{X: percent(middle - width/2), Width: percent(width), Height: 100, Tip: p.Label + ": unknown", Unknown: true}
		if p.Value != nil {
			height := float64(*p.Value) / float64(top)
			bar.Y, bar.Height, bar.Tip, bar.Unknown = percent(1-height), percent(height), p.Label+": "+answer.Count(*p.Value, noun), false
			if len(points) <= mostFigures {
				bar.Figure = answer.Number(*p.Value)
			}
		}
		c.Bars, c.Unknown = append(c.Bars, bar), c.Unknown || bar.Unknown
		if i%every == every/2 {
			c.Ticks = append(c.Ticks, Tick{percent(middle), p.Label})
		}
	}
	return c
}

// Middle is where a bar's figure goes.
func (b Bar) Middle() float64 { return percent((b.X + b.Width/2) / 100) }

func percent(share float64) float64 { return math.Round(share*10000) / 100 }

// axisTop is a round, even number no less than any value.
func axisTop(points []Point) int {
	largest := 2
	for _, p := range points {
		if p.Value != nil {
			largest = max(largest, *p.Value)
		}
	}
	for scale := 1; ; scale *= 10 {
		for _, step := range []int{2, 4, 6, 8, 10, 12, 16} {
			if step*scale >= largest {
				return step * scale
			}
		}
	}
}

// Heat is a grid of counts, darker where they are larger.
type Heat struct {
	Corner  string
	Columns []Link
	Rows    []HeatRow
}

// HeatRow is one line of a Heat.
type HeatRow struct {
	Link
	Spots []Spot
}

// Spot is one count. Level runs from 0, for none, to 5.
type Spot struct {
	Count, Level int
	Amber        bool
	Tip, Href    string
}

// HeatLevel grades a count by its logarithm, since one hub would leave all else pale.
func HeatLevel(count, largest int) int {
	if count == 0 {
		return 0
	}
	return 1 + int(4*math.Log(float64(count))/math.Log(float64(max(largest, 2))))
}

// Calendar shows the state of each day, by month.
type Calendar struct {
	Months []Month
	Legend []Date
}

// Month holds its days from the Monday of its first week. A day outside it has no Number.
type Month struct {
	Title string
	Days  []Date
}

// Date is one day of a Calendar.
type Date struct {
	Number     int
	State, Tip string
}

func (Chart) template() string    { return "chart" }
func (Heat) template() string     { return "heat" }
func (Calendar) template() string { return "calendar" }
