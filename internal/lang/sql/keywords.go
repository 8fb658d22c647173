package sql

// reserved words are never a bare column or an implicit alias. The list is short on
// purpose: a column mistaken for a keyword would vanish.
func reserved(key string) bool {
	switch key {
	case "SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "UNION", "INTERSECT", "EXCEPT",
		"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ON", "USING", "AS", "AND", "OR", "NOT",
		"IN", "IS", "LIKE", "BETWEEN", "CASE", "WHEN", "THEN", "ELSE", "WITH", "INTO", "FOR", "BY",
		"DISTINCT", "ALL", "CREATE", "DROP", "ALTER", "INSERT", "NULL":
		return true
	}
	return false
}

// startsStatement matters because T-SQL needs no semicolon between statements.
func startsStatement(key string) bool {
	switch key {
	case "SELECT", "DECLARE", "SET", "USE", "EXEC", "EXECUTE", "INSERT", "UPDATE", "DELETE", "MERGE",
		"CREATE", "DROP", "ALTER", "TRUNCATE", "IF", "ELSE", "WHILE", "BEGIN", "END", "PRINT", "RETURN", "GO", "COMMIT":
		return true
	}
	return false
}

// isConstant reports words that are values by themselves.
func isConstant(key string, d Dialect) bool {
	switch key {
	case "NULL", "DEFAULT", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "SESSION_USER":
		return true
	case "TRUE", "FALSE", "LOCALTIME", "LOCALTIMESTAMP":
		return d != TSQL
	case "SYSTEM_USER":
		return d == TSQL
	case "SYSDATE", "SYSTIMESTAMP", "ROWNUM", "ROWID":
		return d == Oracle
	}
	return false
}

// isInfix reports words that stand between two values.
func isInfix(key string) bool {
	switch key {
	case "AND", "OR", "XOR", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP", "BETWEEN", "ESCAPE", "DIV", "MOD", "OVERLAPS":
		return true
	}
	return false
}

func isOperator(key string) bool {
	switch key {
	case "+", "-", "*", "/", "%", "=", "<", "<=", ">", "!", "|", "&", "^", "~", "#", "->", ":=":
		return true
	}
	return false
}

// isConnective reports words that follow a value inside a call's brackets, as in
// SUBSTRING(a FROM b FOR c) or a window's frame.
func isConnective(key string) bool {
	switch key {
	case "FROM", "FOR", "PLACING", "SEPARATOR", "ASC", "DESC", "PRECEDING", "FOLLOWING", "ROWS", "RANGE", "GROUPS",
		"IGNORE", "RESPECT", "NULLS", "LIMIT", "HAVING", "VALUE", "PASSING", "RESET", "BY", "WHERE", "WHEN":
		return true
	}
	return false
}

func isDatePart(key string) bool {
	switch key {
	case "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND",
		"YEARS", "QUARTERS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINUTES", "SECONDS",
		"DAYOFWEEK", "DAYOFYEAR", "WEEKDAY", "ISOWEEK", "ISOYEAR", "YEAR_MONTH", "DAY_HOUR", "DAY_MINUTE", "DAY_SECOND":
		return true
	}
	return false
}

// keywordFirst reports functions whose first argument of n is a date part or a type.
func keywordFirst(function string, n int, d Dialect) bool {
	switch function {
	case "DATEADD", "DATEDIFF", "DATEDIFF_BIG", "TIMEADD", "TIMEDIFF", "TIMESTAMPADD", "TIMESTAMPDIFF", "DATE_BUCKET":
		return n >= 3
	case "DATEPART", "DATENAME", "DATETRUNC":
		return n >= 2
	case "DATE_TRUNC", "DATE_PART":
		return d == Snowflake
	case "CONVERT", "TRY_CONVERT", "IDENTITY":
		return n >= 2 && d.in(TSQL, Generic)
	}
	return false
}

// mayTakeDatePart reports functions in which a bare date part is a keyword in some
// dialects and positions, and a column in others.
func mayTakeDatePart(function string) bool {
	switch function {
	case "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC", "TIME_TRUNC", "DATE_PART", "LAST_DAY",
		"DATE_DIFF", "DATETIME_DIFF", "TIMESTAMP_DIFF", "TIME_DIFF":
		return true
	}
	return false
}

// isGenerator reports built-in table functions, whose rows come only from their arguments.
func isGenerator(key string) bool {
	switch key {
	case "UNNEST", "FLATTEN", "EXPLODE", "EXPLODE_OUTER", "POSEXPLODE", "POSEXPLODE_OUTER", "INLINE", "STACK", "RANGE",
		"STRING_SPLIT", "SPLIT_TO_TABLE", "STRTOK_SPLIT_TO_TABLE", "REGEXP_SPLIT_TO_TABLE", "GENERATE_SERIES", "GENERATOR",
		"OPENJSON", "JSON_TABLE", "JSON_TUPLE", "JSON_EACH", "JSONB_EACH", "JSON_EACH_TEXT", "JSONB_EACH_TEXT",
		"JSON_ARRAY_ELEMENTS", "JSONB_ARRAY_ELEMENTS", "JSON_ARRAY_ELEMENTS_TEXT", "JSONB_ARRAY_ELEMENTS_TEXT", "XMLTABLE":
		return true
	}
	return false
}
