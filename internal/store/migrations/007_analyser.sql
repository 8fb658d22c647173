-- Every opening of the store asks for the oldest analyser, so that must not read the table.
CREATE INDEX schemas_by_analyser ON schemas (analyser);
