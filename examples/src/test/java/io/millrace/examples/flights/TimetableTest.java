package io.millrace.examples.flights;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.examples.flights.FlightsTopology.Airport;
import io.millrace.examples.flights.FlightsTopology.Flight;
import io.millrace.examples.support.DemoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TimetableTest {
    private static final String FLIGHTS = """
            [{"date": "2001/01/31 18:05", "delay": 12, "origin": "DAL", "destination": "SJU"},
             {"date": "2001/02/28 00:00", "delay": -5, "destination": "DAL", "origin": "SJU"}]
            """;
    private static final String AIRPORTS = """
            iata,name,city,state
            DAL,"Love Field, Dallas",Dallas,TX
            SJU,Muñoz Marín,San Juan,PR
            """;
    private static final Timetable TIMETABLE = new Timetable(
            List.of(
                    new Flight(
                            "DAL", "SJU", Instant.parse("2001-01-31T18:05:00Z").toEpochMilli(), 12),
                    new Flight(
                            "SJU", "DAL", Instant.parse("2001-02-28T00:00:00Z").toEpochMilli(), -5)),
            Map.of("DAL", new Airport("Love Field, Dallas", "TX"), "SJU", new Airport("Muñoz Marín", "PR")));

    private Path flights;
    private Path airports;

    @BeforeEach
    void writeGoodFiles(@TempDir Path directory) throws IOException {
        flights = Files.writeString(directory.resolve("flights.json"), FLIGHTS);
        airports = Files.writeString(directory.resolve("airports.csv"), AIRPORTS);
    }

    static Stream<UnaryOperator<String>> harmlessChanges() {
        return Stream.of(
                text -> text,
                text -> "\uFEFF" + text,
                text -> text.replace("\n", "\r\n"),
                text -> "\n" + text + "\n\n",
                String::strip,
                text -> text.replace("iata,name,city,state", "IATA, Name, City, State"),
                text -> text.replace("TX\n", "TX\n,,,\n"),
                text -> text.replace("12", "12.0"),
                text -> text.replace("12", "\"12\""),
                text -> text.replace("2001/01/31 18:05", "2001-01-31T18:05:00Z"),
                text -> text.replace("2001/01/31 18:05", "2001-01-31T12:05:00-06:00"),
                text -> text.replace("[", "").replace("]", "").replace("},", "}"),
                text -> text.replace("},\n", "}]\n["),
                text -> text.replace("\"DAL\"", "\"dal\"").replace("\nSJU", "\nsju"),
                text -> text.replace("iata,", "Airports of 2001, by IATA code\n\niata,"),
                text -> text.replaceAll(",(?! |\n)", ";"),
                text -> text.replace("San Juan", "").replaceAll(",(?! |\n)", "\t"));
    }

    @ParameterizedTest
    @MethodSource("harmlessChanges")
    void readsFilesAsEditorsAndSpreadsheetsSaveThem(UnaryOperator<String> change) throws IOException {
        Files.writeString(flights, change.apply(FLIGHTS));
        Files.writeString(airports, change.apply(AIRPORTS));

        assertThat(Timetable.read(flights, airports)).isEqualTo(TIMETABLE);
    }

    @Test
    void aCancelledFlightHasNoDelay() throws IOException {
        Files.writeString(flights, FLIGHTS.replace("12", "null"));

        assertThat(Timetable.read(flights, airports).flights())
                .extracting(Flight::delayMinutes)
                .containsExactly(0, -5);
    }

    @Test
    void onlyAnOriginNeedsAState() throws IOException {
        Files.writeString(airports, AIRPORTS + "YAP,Yap International,Colonia,\n");
        assertThat(Timetable.read(flights, airports).flights()).isEqualTo(TIMETABLE.flights());

        Files.writeString(airports, AIRPORTS.replace("PR", ""));
        assertRefused(flights + ", line 2, column 2, flight 2: the origin \"SJU\" has no state in " + airports);
    }

    static Stream<Arguments> badFlights() {
        String second = ", line 2, column 2, flight 2: ";
        return Stream.of(
                arguments("", ": holds no flights. Give a JSON array"),
                arguments("[]", ": holds no flights. Give a JSON array"),
                arguments("date,delay", ", line 1, column 1: is not valid JSON"),
                arguments("{}", ", line 1, column 1, flight 1: has no \"origin\""),
                arguments("[", ", line 1, column 2: is not valid JSON (it ends too early)"),
                arguments("[null]", ", line 1, column 2, flight 1: has no \"origin\""),
                arguments(
                        FLIGHTS.replace("2001/02/28", "02/03/2001"),
                        second + "the date \"02/03/2001 00:00\" cannot be read"),
                arguments(FLIGHTS.replace("\"delay\": -5,", ""), second + "has no \"delay\""),
                arguments(FLIGHTS.replace("\"destination\": \"DAL\",", ""), second + "has no \"destination\""),
                arguments(FLIGHTS.replace("-5", "1.5"), second + "the delay 1.5 cannot be read"),
                arguments(FLIGHTS.replace("-5", "4294967296"), second + "the delay 4294967296 cannot be read"),
                arguments(FLIGHTS.replace("02/28", "02/30"), second + "the date \"2001/02/30 00:00\" cannot be read"),
                arguments(
                        FLIGHTS.replace("2001/02", "1969/02"), second + "the date \"1969/02/28 00:00\" is not between"),
                arguments(
                        FLIGHTS.replace("2001/02", "9001/02"), second + "the date \"9001/02/28 00:00\" is not between"),
                arguments(FLIGHTS.replace("\"SJU\"}]", "\"XXX\"}]"), second + "the origin \"XXX\" is not in "));
    }

    @ParameterizedTest
    @MethodSource("badFlights")
    void namesThePlaceAndCauseInABadFlightsFile(String text, String message) throws IOException {
        Files.writeString(flights, text);

        assertRefused(flights + message);
    }

    static Stream<Arguments> badAirports() {
        return Stream.of(
                arguments("", ": has no header"),
                arguments("iata,name,state\n", ": holds no airports"),
                arguments(
                        AIRPORTS.replace("state", "region"),
                        ": has no header with all three columns. It begins with 'iata,name,city,region'"),
                arguments(
                        AIRPORTS.replace("city", "name"),
                        ": is not valid CSV (The header contains a duplicate name: \"name\""),
                arguments("A title\n" + AIRPORTS.replace("\"", ""), ", line 3: has 5 values"),
                arguments(AIRPORTS.replace("\"", ""), ", line 2: has 5 values, but there are 4 columns"),
                arguments(AIRPORTS.replace("Dallas\"", "Dallas"), ": is not valid CSV"),
                arguments(AIRPORTS + "DAL,Another,Dallas,TX\n", ", line 4: lists DAL again"));
    }

    @ParameterizedTest
    @MethodSource("badAirports")
    void namesThePlaceAndCauseInABadAirportsFile(String text, String message) throws IOException {
        Files.writeString(airports, text);

        assertRefused(airports + message);
    }

    @Test
    void refusesAnotherEncodingRatherThanGarbleNames() throws IOException {
        Files.writeString(airports, AIRPORTS, ISO_8859_1);

        assertRefused(airports + ": is not UTF-8 text. Save it as CSV in UTF-8.");
    }

    @Test
    void namesAMissingFile() throws IOException {
        Files.delete(flights);
        assertRefused(flights + ": cannot be read (there is no such file)");

        Files.delete(airports);
        assertRefused(airports + ": cannot be read (there is no such file)");
    }

    private void assertRefused(String message) {
        assertThatThrownBy(() -> Timetable.read(flights, airports))
                .isInstanceOf(DemoException.class)
                .hasMessageStartingWith(message);
    }
}
