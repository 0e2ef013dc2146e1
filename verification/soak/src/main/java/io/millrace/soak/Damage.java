package io.millrace.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What a bad disk or a power failure does to files. */
final class Damage {
    private Damage() {}

    /** Damages about a quarter of the files that hold anything, and at least one. Returns how many. */
    static int inflict(Path directory, Random random) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(directory)) {
            files = all.filter(
                            file -> Files.isRegularFile(file) && file.toFile().length() > 0)
                    .sorted()
                    .toList();
        }
        int certain = random.nextInt(Math.max(1, files.size()));
        int damaged = 0;
        for (int i = 0; i < files.size(); i++) {
            if (i == certain || random.nextInt(4) == 0) {
                damage(files.get(i), random);
                damaged++;
            }
        }
        return damaged;
    }

    private static void damage(Path file, Random random) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int place = random.nextInt(bytes.length);
        switch (random.nextInt(4)) {
            case 0 -> Files.delete(file);
            case 1 -> Files.write(file, Arrays.copyOf(bytes, place));
            case 2 -> Files.write(file, new byte[bytes.length]);
            default -> {
                bytes[place] = (byte) (bytes[place] ^ (1 << random.nextInt(Byte.SIZE)));
                Files.write(file, bytes);
            }
        }
    }
}
