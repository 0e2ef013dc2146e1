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
import io.millrace.examples.flights.FlightsTopology.Flight;
import io.millrace.examples.support.DemoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads a JSON array of flights. Fields other than {@code date}, {@code origin}, {@code destination} and {@code delay} are ignored. */
final class FlightsFile {
    private static final String SHAPE =
            "Give a JSON array of flights such as [{\"date\": \"2001/01/31 18:05\", \"origin\": \"DFW\", \"destination\": \"ORD\", \"delay\": 12}].";
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm").withResolverStyle(ResolverStyle.STRICT);
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final Path file;
    private final Set<String> airportCodes;
    private final Path airportsFile;

    FlightsFile(Path file, Set<String> airportCodes, Path airportsFile) {
        this.file = file;
        this.airportCodes = airportCodes;
        this.airportsFile = airportsFile;
    }

    List<Flight> read() {
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = JSON.createParser(in)) {
            List<Flight> flights = parser.nextToken() == null ? List.of() : readArray(parser);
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

    private List<Flight> readArray(JsonParser parser) throws IOException {
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            throw new DemoException(place(parser.currentTokenLocation()) + ": does not begin with '['. " + SHAPE);
        }
        var flights = new ArrayList<Flight>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            String place = place(parser.currentTokenLocation()) + ", flight " + (flights.size() + 1);
            JsonNode flight = JSON.readTree(parser);
            flights.add(new Flight(
                    origin(field(flight, "origin", place), place),
                    field(flight, "destination", place).asText().strip(),
                    departureMs(field(flight, "date", place), place),
                    delay(field(flight, "delay", place), place)));
        }
        if (parser.nextToken() != null) {
            throw new DemoException(
                    place(parser.currentTokenLocation()) + ": goes on after its array. Put all flights in one array.");
        }
        return flights;
    }

    private static JsonNode field(JsonNode flight, String name, String place) {
        if (!flight.hasNonNull(name)) {
            throw new DemoException("%s: has no \"%s\". Add it, or remove the flight.".formatted(place, name));
        }
        return flight.get(name);
    }

    private String origin(JsonNode origin, String place) {
        String code = origin.asText().strip();
        if (!airportCodes.contains(code)) {
            throw new DemoException("%s: the origin %s is not in %s. Correct the code, or add the airport there."
                    .formatted(place, origin, airportsFile));
        }
        return code;
    }

    private static long departureMs(JsonNode date, String place) {
        Instant departure;
        try {
            departure = LocalDateTime.parse(date.asText().strip(), DATE).toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new DemoException(
                    "%s: the date %s cannot be read. Write a real date and time in UTC, as in \"2001/01/31 18:05\"."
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
        if (!delay.canConvertToExactIntegral() || !delay.canConvertToInt()) {
            throw new DemoException(
                    "%s: the delay %s cannot be read. Write whole minutes without quotes, as in 12 or -5."
                            .formatted(place, delay));
        }
        return delay.intValue();
    }

    private String place(JsonLocation location) {
        return "%s, line %d, column %d".formatted(file, location.getLineNr(), location.getColumnNr());
    }
}
