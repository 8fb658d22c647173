package diagram

import (
	"strings"

	"github.com/rivo/uniseg"
)

// boldness is how much wider bold text runs.
const boldness = 1.06

// textWidth estimates the width of text in pixels. The reader's font is not known, so it errs wide.
func textWidth(text string, size float64) float64 {
	ems := 0.0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		ems += characterWidth(characters.Str(), characters.Width())
	}
	return ems * size
}

// characterWidth gives the width in ems of a character that takes so many terminal columns.
func characterWidth(character string, columns int) float64 {
	switch {
	case columns > 1:
		return 1.15
	case strings.ContainsAny(character, " fijlrtI.,:;'!|()[]/\\-"):
		return 0.32
	case strings.ContainsAny(character, "mwMW@%…"):
		return 0.92
	case character != strings.ToLower(character):
		return 0.7
	}
	return 0.57
}

// fitting gives the longest start of text that fits in width, and at least one character.
func fitting(text string, size, width float64) string {
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		width -= size * characterWidth(characters.Str(), characters.Width())
		if start, _ := characters.Positions(); width < 0 && start > 0 {
			return text[:start]
		}
	}
	return text
}

// clip shortens text to fit in width, ending it with an ellipsis if it had to.
func clip(text string, size, width float64) string {
	if fitting(text, size, width) == text {
		return text
	}
	return strings.TrimRight(fitting(text, size, width-size), " ") + "…"
}

// wrapText breaks text into lines that fit in width.
func wrapText(text string, size, width float64) []string {
	var lines []string
	for text != "" {
		line := fitting(text, size, width)
		if space := strings.LastIndexByte(line, ' '); line != text && space > 0 {
			line = line[:space]
		}
		lines = append(lines, line)
		text = strings.TrimLeft(text[len(line):], " ")
	}
	return lines
}
