package io.millrace.examples.flights;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.millrace.examples.flights.FlightsTopology.Airport;
import io.millrace.examples.flights.FlightsTopology.Flight;
import io.millrace.examples.support.DemoException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads flights from a JSON array, or from JSON Lines. Fields other than {@code date}, {@code origin}, {@code destination} and {@code delay} are ignored. */
final class FlightsFile {
    private static final String SHAPE =
            "Give a JSON array of flights, or one a line, such as {\"date\": \"2001-01-31 18:05\", \"origin\": \"DFW\", \"destination\": \"ORD\", \"delay\": 12}.";
    private static final DateTimeFormatter DATE = DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC);
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final Path file;
    private final Map<String, Airport> airports;
    private final Path airportsFile;

    FlightsFile(Path file, Map<String, Airport> airports, Path airportsFile) {
        this.file = file;
        this.airports = airports;
        this.airportsFile = airportsFile;
    }

    List<Flight> read() {
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = JSON.createParser(in)) {
            List<Flight> flights = readAll(parser);
            if (flights.isEmpty()) {
                throw new DemoException(file + ": holds no flights. " + SHAPE);
            }
            return flights;
        } catch (JsonProcessingException e) {
            // After its colon, Jackson's message advises programmers.
            String reason = e instanceof JsonEOFException
                    ? "it ends too early"
                    : e.getOriginalMessage().split(": ", 2)[0];
            String place = e.getLocation() == null ? file.toString() : place(e.getLocation());
            throw new DemoException("%s: is not valid JSON (%s). %s".formatted(place, reason, SHAPE), e);
        } catch (IOException e) {
            throw InputFiles.unreadable(file, e);
        }
    }

    private List<Flight> readAll(JsonParser parser) throws IOException {
        var flights = new ArrayList<Flight>();
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
                String place = place(parser.currentTokenLocation()) + ", flight " + (flights.size() + 1);
                JsonNode flight = JSON.readTree(parser);
                flights.add(new Flight(
                        origin(field(flight, "origin", place), place),
                        InputFiles.code(field(flight, "destination", place).asText()),
                        departureMs(field(flight, "date", place), place),
                        // A cancelled flight.
                        flight.path("delay").isNull() ? 0 : delay(field(flight, "delay", place), place)));
            }
        }
        return flights;
    }

    private static JsonNode field(JsonNode flight, String name, String place) {
        if (!flight.hasNonNull(name)) {
            throw new DemoException("%s: has no \"%s\". %s".formatted(place, name, SHAPE));
        }
        return flight.get(name);
    }

    private String origin(JsonNode origin, String place) {
        String code = InputFiles.code(origin.asText());
        Airport airport = airports.get(code);
        if (airport == null || airport.state().isEmpty()) {
            throw new DemoException("%s: the origin %s %s in %s. Correct the code, or add it there."
                    .formatted(place, origin, airport == null ? "is not" : "has no state", airportsFile));
        }
        return code;
    }

    private static long departureMs(JsonNode date, String place) {
        Instant departure;
        try {
            departure = DATE.parse(date.asText().strip().replace('/', '-').replace(' ', 'T'), Instant::from);
        } catch (DateTimeParseException e) {
            throw new DemoException(
                    "%s: the date %s cannot be read. Write a real date and time with the year first, as in \"2001-01-31 18:05\"."
                            .formatted(place, date),
                    e);
        }
        if (!departure.isAfter(Instant.EPOCH) || departure.isAfter(Instant.now())) {
            throw new DemoException(
                    "%s: the date %s is not between 1970 and now, as a Kafka timestamp must be. Correct it, or remove the flight."
                            .formatted(place, date));
        }
        return departure.toEpochMilli();
    }

    private static int delay(JsonNode delay, String place) {
        try {
            return new BigDecimal(delay.asText().strip()).intValueExact();
        } catch (NumberFormatException | ArithmeticException e) {
            throw new DemoException(
                    "%s: the delay %s cannot be read. Write whole minutes, as in 12 or -5, or null for a cancelled flight."
                            .formatted(place, delay),
                    e);
        }
    }

    private String place(JsonLocation location) {
        return "%s, line %d, column %d".formatted(file, location.getLineNr(), location.getColumnNr());
    }
}
