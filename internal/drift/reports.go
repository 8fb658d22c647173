package drift

func (c *comparison) compareReports() {}
