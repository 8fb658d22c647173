package web

func certifyWorkflow() workflow { return workflow{} }
