package io.millrace.examples.flights;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.examples.flights.FlightsTopology.Airport;
import io.millrace.examples.support.DemoException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.BOMInputStream;

/** Reads airports from CSV in UTF-8. Columns other than {@code iata}, {@code name} and {@code state} are ignored. */
final class AirportsFile {
    private static final String SHAPE =
            "Give comma-separated airports under a first line that names the columns iata, name and state once each.";
    private static final CSVFormat CSV =
            CSVFormat.DEFAULT.builder().setIgnoreSurroundingSpaces(true).get();

    private final Path file;

    AirportsFile(Path file) {
        this.file = file;
    }

    /** The airports by code. */
    Map<String, Airport> read() {
        try (var in = BOMInputStream.builder()
                        .setInputStream(Files.newInputStream(file))
                        .get();
                Reader text = new InputStreamReader(in, UTF_8.newDecoder());
                CSVParser parser = CSV.parse(text)) {
            return readRows(parser);
        } catch (UncheckedIOException e) {
            throw explain(requireNonNull(e.getCause()));
        } catch (IOException e) {
            throw explain(e);
        }
    }

    private Map<String, Airport> readRows(CSVParser parser) {
        var airports = new LinkedHashMap<String, Airport>();
        List<String> header = List.of();
        for (CSVRecord row : parser) {
            String place = file + ", line " + parser.getCurrentLineNumber();
            if (row.stream().allMatch(String::isBlank)) {
                continue;
            }
            if (header.isEmpty()) {
                header = header(row, place);
                continue;
            }
            if (row.size() != header.size()) {
                throw new DemoException(
                        "%s: has %d values, but there are %d columns. Give one value a column, and quote any that holds a comma."
                                .formatted(place, row.size(), header.size()));
            }
            String code = value(row, header, "iata", place);
            var airport = new Airport(value(row, header, "name", place), value(row, header, "state", place));
            Airport earlier = airports.put(code, airport);
            if (earlier != null && !earlier.equals(airport)) {
                throw new DemoException("%s: lists %s again, with another name or state. Keep one of the two rows."
                        .formatted(place, code));
            }
        }
        if (airports.isEmpty()) {
            throw new DemoException(file + ": holds no airports. " + SHAPE);
        }
        return airports;
    }

    private static List<String> header(CSVRecord row, String place) {
        List<String> header =
                row.stream().map(name -> name.strip().toLowerCase(Locale.ROOT)).toList();
        for (String column : List.of("iata", "name", "state")) {
            if (!header.contains(column)) {
                throw new DemoException("%s: has no column '%s'. %s".formatted(place, column, SHAPE));
            }
            if (header.indexOf(column) != header.lastIndexOf(column)) {
                throw new DemoException("%s: has the column '%s' twice. %s".formatted(place, column, SHAPE));
            }
        }
        return header;
    }

    private static String value(CSVRecord row, List<String> header, String column, String place) {
        String value = row.get(header.indexOf(column)).strip();
        if (value.isEmpty()) {
            throw new DemoException(
                    "%s: has no value for '%s'. Fill it in, or remove the row.".formatted(place, column));
        }
        return value;
    }

    private DemoException explain(IOException cause) {
        if (cause instanceof CharacterCodingException) {
            return new DemoException(file + ": is not UTF-8 text. Save it as CSV in UTF-8.", cause);
        }
        if (cause instanceof CSVException) {
            return new DemoException("%s: is not valid CSV (%s). %s".formatted(file, cause.getMessage(), SHAPE), cause);
        }
        return InputFiles.unreadable(file, cause);
    }
}
