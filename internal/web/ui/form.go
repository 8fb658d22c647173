package ui

// Form collects values. One that only asks keeps them in the address.
type Form struct {
	Action string
	// Post is for a form that changes something, and Files for one that uploads.
	Post, Files bool
	// Stacked puts each input on a line of its own.
	Stacked bool
	Inputs  []Input
	Keep    []Value
	Submit  string
	// Danger marks a step that ends something.
	Danger bool
	// Reset leads to the page without any of the form's values.
	Reset string
}

// Input is one field. Type is an input's, or "select", "textarea" or "scale".
type Input struct {
	Type, Name, Label, Value string
	// Hint is shown inside an empty box, and Help beneath it.
	Hint, Help string
	// Options are a select's or scale's choices, or suggestions for text.
	Options        []Option
	Required, Wide bool
	// Several lets a file input take more than one.
	Several bool
}

// Option is one choice.
type Option struct {
	Value, Text string
	Chosen      bool
}

// Value is a name and value that a form passes on unseen.
type Value struct{ Name, Value string }

// Fold hides blocks until its title is opened.
type Fold struct {
	Title  string
	Open   bool
	Blocks []Block
}

func (Form) template() string { return "form" }
func (Fold) template() string { return "fold" }
