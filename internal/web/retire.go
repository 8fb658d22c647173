package web

func retireWorkflow() workflow { return workflow{} }
