package io.millrace.console.query;

import io.millrace.console.http.Refusal;
import io.millrace.console.http.Request;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads the times of a query: as programs write them, and as the page shows them. Without an offset they are in UTC. */
final class Times {
    private static final Pattern MILLIS = Pattern.compile("-?\\d+");

    private Times() {}

    /** A date stands for its start. */
    static Optional<Long> firstMs(Request request, String name) {
        return read(request, name, LocalTime.MIN);
    }

    /** A date stands for its end, since bounds are inclusive. */
    static Optional<Long> lastMs(Request request, String name) {
        return read(request, name, LocalTime.MAX);
    }

    private static Optional<Long> read(Request request, String name, LocalTime ofDate) {
        try {
            return request.optional(name).map(text -> parse(text.strip(), ofDate));
        } catch (DateTimeException | NumberFormatException | ArithmeticException e) {
            throw Refusal.badRequest(
                    "'%s' must be a time such as 2030-01-31 12:00:00, a date, or milliseconds since 1970."
                            .formatted(name));
        }
    }

    private static long parse(String text, LocalTime ofDate) {
        if (MILLIS.matcher(text).matches()) {
            return Long.parseLong(text);
        }
        String iso = text.replaceFirst(" ?UTC$", "").replace(' ', 'T');
        TemporalAccessor time = iso.contains("T")
                ? DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from)
                : LocalDate.parse(iso).atTime(ofDate);
        return (time instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : (OffsetDateTime) time)
                .toInstant()
                .toEpochMilli();
    }
}
