"""hedra-solve as users run it: python3 test_hedra_solve.py <path of hedra-solve> [unittest's options]

HEDRA_TEST_DATA names a folder with matrices/ and decks/. HEDRA_MPIEXEC replaces "mpiexec -n".
"""

import csv
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = None
MPIEXEC = shlex.split(os.environ.get("HEDRA_MPIEXEC", "mpiexec -n"))
DATA = Path(os.environ.get("HEDRA_TEST_DATA") or "no test data").resolve()
# Open MPI starts faster without a daemon and a search for network hardware, and ends a failed job without a pause.
QUICK_MPI = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_odls_base_sigkill_timeout": "0"}

BANNER = "%%MatrixMarket matrix coordinate real general\n"
ARRAY = "%%MatrixMarket matrix array real general\n"
MATRIX = BANNER + "3 3 6\n1 1 4\n1 2 1\n2 1 -2\n2 2 5\n3 2 1.5\n3 3 2\n"
RHS = ARRAY + "3 1\n6\n8\n9\n"
SOLUTION = [1, 2, 3]


def xml_deck(*parameters):
    lines = [f'  <Parameter name="{name}" type="{kind}" value="{value}"/>\n' for name, kind, value in parameters]
    return "<ParameterList>\n" + "".join(lines) + "</ParameterList>\n"


def numbers(path):
    """The lines of a Matrix Market file after the size line."""
    lines = [line.split() for line in Path(path).read_text().splitlines() if line.strip() and line[0] != "%"]
    return [[float(word) for word in line] for line in lines[1:]]


def vector(path):
    return [value for value, in numbers(path)]


def product(path, x):
    symmetric = "symmetric" in path.read_text().partition("\n")[0]
    terms = [[] for _ in x]
    for row, column, value in numbers(path):
        i, j = int(row) - 1, int(column) - 1
        terms[i].append(value * x[j])
        if symmetric and i != j:
            terms[j].append(value * x[i])
    return [math.fsum(row) for row in terms]


def write(name, content):
    Path(name).write_bytes(content.encode())
    return name


class DriverTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        write("A.mtx", MATRIX)
        write("b.mtx", RHS)

    def run_driver(self, *arguments, status=0, ranks=1, through=(), stdout=subprocess.PIPE):
        command = [*(MPIEXEC + [str(ranks)] if ranks > 1 else []), *through, PROGRAM, *arguments]
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, timeout=120,
                              env={**QUICK_MPI, **os.environ})
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def output(self, *arguments, **options):
        return self.run_driver(*arguments, **options).stdout.decode()

    def report(self, *arguments, **options):
        return json.loads(self.output("--json", *arguments, **options), parse_constant=self.fail)

    def assert_refused(self, arguments, pattern, **options):
        done = self.run_driver(*arguments, status=2, **options)
        self.assertRegex(done.stderr, pattern)
        self.assertEqual(done.stderr.count("hedra-solve: "), 1, done.stderr)
        self.assertFalse(done.stdout)

    def assert_vector(self, path, expected):
        self.assertEqual([round(value, 7) for value in vector(path)], expected)


class CommandLine(DriverTest):
    def test_help_names_every_option(self):
        words = self.output("--help")
        for option in "matrix rhs guess deck sublist solution history json settings keys version".split():
            self.assertIn(f"  --{option}", words)
        self.assertEqual(self.output("--help", ranks=2), words)

    def test_version(self):
        self.assertRegex(self.output("--version"), r"^hedra-solve \d+\.\d+\.\d+\n$")

    def test_documented_keys_are_current(self):
        page = Path(__file__).resolve().parents[2] / "doc" / "keys.md"
        self.assertEqual(page.read_text(), self.output("--keys"), "Run hedra-solve --keys > doc/keys.md")

    def test_mistakes(self):
        for arguments, pattern in [
            ([], "name the matrix"),
            (["A.mtx"], '"A.mtx" is not an option'),
            (["--matirx=A.mtx"], "no option --matirx.*--matrix"),
            (["--matrix="], "needs a value"),
            (["--matrix=A.mtx", "--matrix=b.mtx"], "given twice"),
            (["--matrix=A.mtx", "--sublist=A"], "needs --deck"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, pattern)


class Solving(DriverTest):
    def test_defaults(self):
        self.assertRegex(self.output("--matrix=A.mtx", "--solution=x.mtx"),
                         r"(?s)GMRES\(30\).*preconditioner +None.*1e-08.*10000 iterations.*result +converged")
        self.assert_vector("x.mtx", [1, 1, 1])

    def test_reports_say_whether_the_preconditioner_is_resident(self):
        for name, words in [("Block Jacobi", "BLOCK RELAXATION, resident"), ("ILUT", "ILUT, stock")]:
            with self.subTest(name):
                arguments = "--matrix=A.mtx", "--deck=" + write("deck.yaml", f"Preconditioner Type: {name}\n")
                self.assertIn(f"preconditioner  {words}\n", self.output(*arguments))
                self.assertIs(self.report(*arguments)["preconditioner_resident"], name != "ILUT")

    def test_exact_guess_takes_no_iteration(self):
        write("x.mtx", ARRAY + "3 1\n1\n2\n3\n")
        report = self.report("--matrix=A.mtx", "--rhs=b.mtx", "--guess=x.mtx")
        self.assertEqual((report["rows"], report["status"], report["iterations"]), (3, "converged", 0))

    def test_several_right_hand_sides(self):
        write("b.mtx", ARRAY + "3 2\n6\n8\n9\n5\n3\n3.5\n")
        self.assertEqual(len(self.report("--matrix=A.mtx", "--rhs=b.mtx", "--solution=x.mtx")["columns"]), 2)
        self.assert_vector("x.mtx", SOLUTION + [1, 1, 1])

    def test_unconverged_solve_exits_with_1_and_writes_x(self):
        write("deck.xml", xml_deck(("Maximum Iterations", "int", 1)))
        report = self.report("--matrix=A.mtx", "--rhs=b.mtx", "--deck=deck.xml", "--solution=x.mtx", status=1, ranks=2)
        self.assertEqual((report["converged"], report["iterations"]), (False, 1))
        b = vector("b.mtx")
        residual = math.dist(b, product(Path("A.mtx"), vector("x.mtx"))) / math.hypot(*b)
        self.assertAlmostEqual(report["relative_residual"], residual, 12)

    def test_history(self):
        report = self.report("--matrix=A.mtx", "--rhs=b.mtx", "--history=h.csv")
        rows = list(csv.DictReader(Path("h.csv").read_text().splitlines()))
        self.assertEqual([int(row["iteration"]) for row in rows], list(range(report["iterations"] + 1)))
        residuals = [float(row["residual"]) for row in rows]
        self.assertEqual(residuals, sorted(residuals, reverse=True))
        self.assertLess(residuals[-1], 1e-8 * residuals[0])

    def test_json_is_valid_with_awkward_names_and_a_verbose_deck(self):
        name = 'a "b" \\ \t é 行列'
        write(name + ".mtx", MATRIX)
        write(name + ".xml", xml_deck(("Verbosity", "int", 127), ("Output Frequency", "int", 1),
                                      ("Use Stock Method", "bool", "true"), ("Solver Type", "string", "GMRES")))
        self.assertTrue(self.report(f"--matrix={name}.mtx", f"--deck={name}.xml")["converged"])

    def test_json_carries_warnings(self):
        write("deck.xml", xml_deck(("Solver Type", "string", "BiCGStab"), ("Num Blocks", "int", 5)))
        self.assertIn('"Num Blocks" does not apply', self.report("--matrix=A.mtx", "--deck=deck.xml")["warnings"][0])

    def test_json_has_null_for_a_number_that_is_not_finite(self):
        write("A.mtx", MATRIX.replace("1.5", "nan"))
        report = self.report("--matrix=A.mtx", status=1)
        self.assertEqual((report["converged"], report["frobenius_norm"]), (False, None))

    @unittest.skipUnless((DATA / "matrices").is_dir(), "HEDRA_TEST_DATA has no matrices")
    def test_public_matrices(self):
        for name, rows in [("bcsstk13", 2003), ("ani4", 3081), ("pts5ldd03", 161)]:
            matrix = DATA / "matrices" / f"{name}.mtx"
            b = product(matrix, [1] * rows)
            for ranks in (1, 2, 3):
                with self.subTest(name, ranks=ranks):
                    report = self.report(f"--matrix={matrix}", f"--deck={DATA}/decks/stratimikos_cg.xml",
                                         f"--solution={ranks}.mtx", ranks=ranks)
                    self.assertEqual((report["rows"], report["ranks"], report["method"]), (rows, ranks, "HEDRA CG"))
                    residual = math.dist(b, product(matrix, vector(f"{ranks}.mtx"))) / math.hypot(*b)
                    self.assertLess(residual, 1.001e-10)
                    self.assertAlmostEqual(report["relative_residual"], residual, delta=1e-13)


class Matrices(DriverTest):
    def test_untidy_files_give_the_clean_matrix(self):
        for name, content, ranks in [
            ("banner", MATRIX.replace(BANNER, "%%matrixmarket  MATRIX   Coordinate Real  GENERAL \n"), 1),
            ("Windows", "\ufeff" + MATRIX.replace("\n", "\r\n"), 2),
            ("tabs and blank lines", MATRIX.replace(" ", "\t").replace("\n", "\n\n"), 1),
            ("Fortran", MATRIX.replace("1.5", "0.15D+01"), 1),
            ("unsorted repeats", BANNER + "3 3 7\n3 3 2\n1 1 3\n3 2 1.5\n2 2 5\n2 1 -2\n1 2 1\n1 1 1", 3),
        ]:
            with self.subTest(name):
                write("A.mtx", content)
                report = self.report("--matrix=A.mtx", "--rhs=b.mtx", f"--solution={name}", ranks=ranks)
                self.assertAlmostEqual(report["frobenius_norm"], math.hypot(4, 1, 2, 5, 1.5, 2), 12)
                self.assert_vector(name, SOLUTION)

    def test_skew_symmetric(self):
        write("A.mtx", BANNER.replace("general", "skew-symmetric") + "2 2 2\n1 1 0\n2 1 3\n")
        write("b.mtx", ARRAY + "2 1\n-6\n3\n")
        self.run_driver("--matrix=A.mtx", "--rhs=b.mtx", "--solution=x.mtx")
        self.assert_vector("x.mtx", [1, 2])

    def test_bad_files_are_refused_with_line_and_cause(self):
        for content, pattern, ranks in [
            ("", "1: the file is empty", 1),
            (MATRIX[: -len("3 3 2\n")], "7: .*cut off", 2),
            (MATRIX.replace("3 2 1.5", "0 2 1.5"), "7: the row index is 0", 3),
            (MATRIX.replace("3 2 1.5", "3 4 1.5"), "7: the column index is 4", 1),
            (MATRIX.replace("1.5", "1,5"), "7: .*decimals with a point", 1),
            (ARRAY + "1 1\n1 2\n", "3: an entry needs one value", 1),
            (BANNER + f"{10**12} {10**12} 1\n1 1 1\n", f"2: the size line says {10**12}", 2),
            (BANNER + f"3 3 {10**12}\n1 1 1\n", f"2: the size line promises {10**12}", 1),
            (MATRIX.replace("general", "general café"), "1: the banner needs 5 words.* has 6", 1),
            (MATRIX.replace(" ", "\u00a0"), "1: .*not plain ASCII", 1),
            ("\x1b[32m" + MATRIX, "1: .*not plain ASCII", 1),
        ]:
            with self.subTest(pattern):
                self.assert_refused(["--json", "--matrix=" + write("A.mtx", content)], "A.mtx, line " + pattern, ranks=ranks)

    def test_missing_file(self):
        self.assert_refused(["--matrix=absent.mtx"], "absent.mtx: cannot open it", ranks=2)

    def test_sizes_that_do_not_fit(self):
        write("short.mtx", ARRAY + "2 1\n1\n2\n")
        self.assert_refused(["--matrix=A.mtx", "--rhs=short.mtx"], "short.mtx: .*2 by 1, but 3 rows")
        self.assert_refused(["--matrix=b.mtx"], "square")


class Decks(DriverTest):
    XML = xml_deck(("Solver Type", "string", "BiCGStab"), ("Convergence Tolerance", "double", "1.5e-10"),
                   ("Preconditioner Type", "string", "Jacobi"))
    YAML = "Solver Type: BiCGStab\nConvergence Tolerance: 1.5e-10\nPreconditioner Type: Jacobi\n"

    def settings(self, deck, *arguments):
        return self.output("--settings", "--deck=" + write("deck", deck), *arguments)

    def test_printed_settings_are_a_deck_with_the_same_effect(self):
        printed = self.settings(self.XML)
        self.assertEqual(self.settings(printed), printed)
        reports = [self.report("--matrix=A.mtx", "--deck=" + write("deck", deck)) for deck in (self.XML, printed)]
        self.assertEqual((reports[1]["method"], reports[1]["warnings"]), ("HEDRA BICGSTAB", []))
        self.assertEqual(reports[0]["columns"], reports[1]["columns"])

    def test_spellings_of_one_deck(self):
        clean = self.settings(self.XML)
        for deck in [
            "\ufeff" + self.XML.replace("\n", "\r\n"),
            '\n<?xml version="1.0"?>\n<!-- Löser -->\n' + self.XML,
            self.YAML,
            self.YAML.replace("\n", "\r\n"),
            self.YAML.replace("\n", "\r"),
        ]:
            with self.subTest(deck):
                self.assertEqual(self.settings(deck), clean)
        nested = "<ParameterList>" + self.XML.replace("List>", 'List name="Flow">', 1) + "</ParameterList>"
        self.assertEqual(self.settings(nested, "--sublist=Flow"), clean)

    def test_bad_decks_are_refused_with_the_cause(self):
        for deck, pattern in [
            ("", "the deck is empty"),
            (self.XML.replace("1.5e", "1,5e"), 'must be a number, but is "1,5e-10"'),
            (self.XML.replace("Tolerance", "Tolerence"), 'Tolerence.*"Convergence Tolerance"'),
            ("\n\n" + self.XML.replace('"Jacobi"', "Jacobi"), "line 6: .*quoted"),
            ("```yaml\n" + self.YAML + "```\n", "line 1 is not valid: ```yaml"),
            ("# Flow\n\n" + self.YAML.replace("Jacobi", "]"), "line 5 is not valid: Preconditioner Type: ]"),
        ]:
            with self.subTest(pattern):
                self.assert_refused(["--matrix=A.mtx", "--deck=" + write("deck", deck)], pattern)


class Outputs(DriverTest):
    def test_bad_name_is_found_before_the_matrix_is_read(self):
        self.assert_refused(["--matrix=absent.mtx", "--solution=absent/x.mtx"], "absent/x.mtx: cannot write it")

    def test_existing_file_survives_bad_input(self):
        write("x.mtx", "precious")
        self.assert_refused(["--matrix=absent.mtx", "--solution=x.mtx"], "absent.mtx")
        self.assertEqual(Path("x.mtx").read_text(), "precious")

    def test_existing_file_survives_a_failed_write(self):
        n = 5000
        write("A.mtx", BANNER + f"{n} {n} {n}\n" + "".join(f"{i} {i} 3\n" for i in range(1, n + 1)))
        write("b.mtx", ARRAY + f"{n} 1\n" + "1\n" * n)
        write("x.mtx", "precious")
        # A limit on the size of files stands for a full disk.
        limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 32; exec "$@"', "sh"]
        self.assert_refused(["--matrix=A.mtx", "--rhs=b.mtx", "--solution=x.mtx"], "x.mtx: cannot write it", through=limited)
        self.assertEqual(Path("x.mtx").read_text(), "precious")
        self.assertEqual(sorted(os.listdir()), ["A.mtx", "b.mtx", "x.mtx"])

    def test_an_output_replaces_no_input_but_the_guess(self):
        os.symlink("A.mtx", "link")
        for outputs in ["--solution=link"], ["--history=./b.mtx"], ["--solution=x", "--history=x"], ["--guess=x", "--history=x"]:
            self.assert_refused(["--matrix=A.mtx", "--rhs=b.mtx", *outputs], "would overwrite")
        write("x.mtx", RHS)
        self.run_driver("--matrix=A.mtx", "--rhs=b.mtx", "--guess=x.mtx", "--solution=x.mtx")
        self.assert_vector("x.mtx", SOLUTION)

    def test_a_link_to_a_new_file_is_followed(self):
        os.symlink("x.mtx", "link")
        self.run_driver("--matrix=A.mtx", "--rhs=b.mtx", "--solution=link")
        self.assert_vector("x.mtx", SOLUTION)

    def test_the_log_is_not_replaced(self):
        with open(write("log", "precious"), "a") as log:
            self.assert_refused(["--matrix=A.mtx", "--solution=/dev/stdout"], "own output", stdout=log)
        self.assertEqual(Path("log").read_text(), "precious")
        self.assertIn("%%MatrixMarket", self.output("--matrix=A.mtx", "--solution=/dev/stdout"))

    def test_lost_report_is_an_error(self):
        with open("b.mtx", "rb") as read_only:
            self.assert_refused(["--matrix=A.mtx", "--json"], "cannot write to standard output", stdout=read_only)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not shutil.which(sys.argv[1]):
        sys.exit(__doc__)
    PROGRAM = os.path.abspath(shutil.which(sys.argv.pop(1)))
    unittest.main()
