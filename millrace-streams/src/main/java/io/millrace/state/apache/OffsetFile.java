package io.millrace.state.apache;

import io.millrace.state.LocalFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.slf4j.LoggerFactory;

/** A text file of offsets by partition: a line {@code 0}, a count, and lines of topic, partition and offset. */
final class OffsetFile {
    private OffsetFile() {}

    /** A missing or damaged file has no offsets. */
    static Map<TopicPartition, Long> read(Path file) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        try {
            List<String> lines = Files.readAllLines(file, StandardCharsets.ISO_8859_1);
            if (!lines.get(0).equals("0") || Integer.parseInt(lines.get(1)) != lines.size() - 2) {
                throw new IllegalArgumentException("Its version or its count of lines is wrong.");
            }
            for (String line : lines.subList(2, lines.size())) {
                String[] fields = line.split(" ", -1);
                offsets.put(new TopicPartition(fields[0], Integer.parseInt(fields[1])), Long.parseLong(fields[2]));
            }
        } catch (NoSuchFileException e) {
            offsets.clear();
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            LoggerFactory.getLogger(OffsetFile.class).warn("{} is damaged, so its offsets are not used.", file);
            offsets.clear();
        } catch (IOException e) {
            throw new ProcessorStateException("Cannot read %s. Check its permissions.".formatted(file), e);
        }
        return offsets;
    }

    static void write(Path file, Map<TopicPartition, Long> offsets) {
        StringBuilder text = new StringBuilder("0\n" + offsets.size() + "\n");
        offsets.forEach((log, offset) -> text.append(log.topic() + " " + log.partition() + " " + offset + "\n"));
        LocalFiles.replace(file, text.toString().getBytes(StandardCharsets.ISO_8859_1));
    }
}
