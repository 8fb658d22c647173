package main

func (b *bench) projects() error { return nil }
