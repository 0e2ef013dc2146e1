package io.millrace.examples.flights;

import io.millrace.examples.flights.FlightsTopology.Airport;
import io.millrace.examples.support.DemoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.DuplicateHeaderMode;

/** Reads airports from CSV in UTF-8. Columns other than {@code iata}, {@code name} and {@code state} are ignored. */
final class AirportsFile {
    private static final String SHAPE =
            "Give airports under a line that names the columns iata, name and state once each.";

    /** The line that names the columns, up to its first separator. A title may stand above it. */
    private static final Pattern HEADER =
            Pattern.compile("(?im)^(?=.*\\biata\\b)(?=.*\\bname\\b)(?=.*\\bstate\\b).*?([,;\t])");

    private static final CSVFormat CSV = CSVFormat.DEFAULT
            .builder()
            .setHeader()
            .setIgnoreHeaderCase(true)
            .setAllowMissingColumnNames(true)
            .setDuplicateHeaderMode(DuplicateHeaderMode.ALLOW_EMPTY)
            .setIgnoreSurroundingSpaces(true)
            .setTrim(true)
            .get();

    private final Path file;

    AirportsFile(Path file) {
        this.file = file;
    }

    /** The airports by code. */
    Map<String, Airport> read() {
        try {
            String text = Files.readString(file).replace("\uFEFF", "");
            Matcher header = HEADER.matcher(text);
            if (!header.find()) {
                throw new DemoException("%s: has no header with all three columns. It begins with '%.80s'. %s"
                        .formatted(file, text.strip().lines().findFirst().orElse(""), SHAPE));
            }
            // Empty lines in place of the title keep the numbers of the others.
            String table = text.substring(0, header.start()).replaceAll("[^\r\n]", "") + text.substring(header.start());
            return readRows(CSVParser.parse(
                    table, CSV.builder().setDelimiter(header.group(1)).get()));
        } catch (CharacterCodingException e) {
            throw new DemoException(file + ": is not UTF-8 text. Save it as CSV in UTF-8.", e);
        } catch (IOException e) {
            throw InputFiles.unreadable(file, e);
        } catch (UncheckedIOException | IllegalArgumentException e) {
            // After its first sentence, the library's message advises programmers.
            String reason = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage())
                    .split("\\. ", 2)[0];
            throw new DemoException("%s: is not valid CSV (%s). %s".formatted(file, reason, SHAPE), e);
        }
    }

    private Map<String, Airport> readRows(CSVParser parser) {
        var airports = new LinkedHashMap<String, Airport>();
        int columns = parser.getHeaderNames().size();
        for (CSVRecord row : parser) {
            String place = file + ", line " + parser.getCurrentLineNumber();
            if (row.stream().allMatch(String::isBlank)) {
                continue;
            }
            if (row.size() != columns) {
                throw new DemoException(
                        "%s: has %d values, but there are %d columns. Give one value a column, and quote any that holds a separator."
                                .formatted(place, row.size(), columns));
            }
            String code = InputFiles.code(row.get("iata"));
            var airport = new Airport(row.get("name"), InputFiles.code(row.get("state")));
            Airport earlier = code.isEmpty() ? null : airports.put(code, airport);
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
}
