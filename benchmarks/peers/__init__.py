"""The same questions put to decisis and to four graph engines, each in its own idiom."""
