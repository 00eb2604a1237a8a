#include <Hedra_MatrixMarket.hpp>
#include <Ifpack2_ConfigDefs.hpp>
#include <Teuchos_XMLParameterListCoreHelpers.hpp>

#include "detail/Hedra_Keys.hpp"
#include "support/Solving.hpp"

namespace Support {

ParameterList settingsOf(const std::string& content, const std::string& sublist = "") {
  const TemporaryFile file("deck", content);
  return Hedra::Deck(file.path(), sublist).effectiveSettings(*world());
}

std::string xml(const std::string& name, const std::string& type, const std::string& value) {
  return text("<Parameter name=\"", name, "\" type=\"", type, "\" value=\"", value, "\"/>\n");
}
std::string list(const std::string& name, const std::string& body) {
  return text("<ParameterList name=\"", name, "\">\n", body, "</ParameterList>\n");
}

HEDRA_TEST(SolversDecks, EveryLayoutAndSpellingMeansTheSame) {
  const std::string keys = xml("Convergence Tolerance", "double", "1e-6") + xml("Maximum Iterations", "int", "77"),
                    sweeps = xml("relaxation: sweeps", "int", "2");
  const ParameterList expected =
      Hedra::Deck(deck("CG", "Jacobi", 1e-6).set("Maximum Iterations", 77).set("relaxation: sweeps", 2))
          .effectiveSettings(*world());
  const std::string stratimikos =
      xml("Linear Solver Type", "string", "Belos") + xml("Preconditioner Type", "string", "Ifpack2") +
      list("Linear Solver Types",
           list("AztecOO", xml("Anything", "int", "1")) +
               list("Belos", xml("Solver Type", "string", "PseudoBlock cg") + list("VerboseObject", "") +
                                 list("Solver Types", list("Pseudo Block CG", keys) +
                                                          list("Block GMRES", xml("Num Blocks", "int", "4"))))) +
      list("Preconditioner Types",
           list("ML", "") + list("Ifpack2", xml("Prec Type", "string", "relaxation") + xml("Overlap", "int", "0") +
                                                list("Ifpack2 Settings", sweeps)));
  const std::string yaml =
      "Solver Type: CG  # the method\nConvergence Tolerance: 1.0e-6\nMaximum Iterations: 77\n'relaxation: sweeps': 2\n";
  std::ostringstream printed;
  Teuchos::writeParameterListToXmlOStream(expected, printed);
  const std::vector<std::pair<std::string, std::string>> decks{
      {list("any", stratimikos), ""},
      {list("any", list("Outer", list("A/B", stratimikos))), "Outer/A/B"},
      {list("any", list("Belos", xml("Solver Type", "string", "BlockCG") + keys) + list("Ifpack2", sweeps)), ""},
      {list("any", list("CG", keys) + list("Ifpack2", sweeps)), ""},
      {list("any", list("Pseudo Block CG", keys + sweeps)), "/Pseudo Block CG/"},
      {"\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n<!-- r\xC3\xA9glages -->\r\n" +
           list("CG", xml(" Convergence Tolerance ", "double", "1.0D-6 ") + xml("Maximum Iterations", "double", "77") +
                          xml("relaxation: sweeps", "string", "2")),
       ""},
      {yaml, ""},
      {"{Solver Type: CG, Convergence Tolerance: 1.0e-6, Maximum Iterations: 77,\n  'relaxation: sweeps': 2}\n", ""},
      {"{\n  \"CG\": {\n    \"Convergence Tolerance\": 1e-06,\n    \"Maximum Iterations\": 77,\n"
       "    \"relaxation: sweeps\": 2\n  }\n}\n",
       ""},
      {"--- # d\xC3\xA9\x62ut\n" + yaml + "Write Failed System: '' # l'\xC3\xA9\x63hec\n", ""},
      {list("any", xml("Linear Solver Type", "string", "Hedra") + xml("Preconditioner Type", "string", "None") +
                       list("Linear Solver Types", list("Belos", xml("Solver Type", "string", "MINRES")) +
                                                       list("Hedra", list("CG", keys + sweeps)))),
       ""},
      {list("CG", xml("Convergence Tolerance", "double", "1e-6") + xml("Maximum Iterations", "unsigned int", "7.7e1") +
                      sweeps),
       ""},
      {"%YAML 1.1\r\n---\r\nANONYMOUS:\r\n  Run:\r\n    CG:\r\n      Convergence Tolerance: 1e-6\r\n      Maximum "
       "Iterations: 77\r\n"
       "    Ifpack2: {'relaxation: sweeps': 2}\r\n...\r\n",
       "Run"},
      {printed.str(), ""}};
  for (const auto& [content, sublist] : decks)
    EXPECT_TRUE(Teuchos::haveSameValues(settingsOf(content, sublist), expected)) << content;
  EXPECT_EQ(expected.get<std::string>("Solver Type"), "HEDRA CG");
  EXPECT_EQ(expected.get<std::string>("Residual Scaling"), "Norm of RHS");
}

HEDRA_TEST(SolversDecks, ADeckThatIsOneMueLuListSelectsMueLu) {
  for (const std::string& content : {list("MueLu", xml("max levels", "int", "2")), text("MueLu:\n  max levels: 2\n")}) {
    const ParameterList settings = settingsOf(content);
    EXPECT_EQ(settings.get<std::string>("Preconditioner Type"), "MueLu");
    EXPECT_EQ(settings.sublist("MueLu").get<int>("max levels"), 2);
  }
}

HEDRA_TEST(SolversDecks, MueLusKeysAreCheckedAndConvertedLikeAllOthers) {
  if (!HEDRA_ENABLE_MUELU) GTEST_SKIP() << "built without MueLu";
  const std::string clean =
      list("MueLu", xml("aggregation: drop tol", "double", "0") + xml("coarse: max size", "int", "20") +
                        xml("smoother: pre or post", "string", "both") + xml("smoother: type", "string", "CHEBYSHEV") +
                        list("smoother: params", xml("chebyshev: ratio eigenvalue", "double", "20") +
                                                     xml("chebyshev: use rowsumabs diagonal scaling", "bool", "true")) +
                        list("level 1", xml("sa: damping factor", "double", "1")));
  const std::string typed =
      "MueLu:\n  'aggregation: drop tol': 0\n  'coarse: max size': 2.0e1\n  'smoother: pre or post': Both\n"
      "  'smoother: type': CHEBYSHEV\n  'smoother: params':\n    'chebyshev: ratio eigenvalue': 20\n"
      "    'chebyshev: use rowsumabs diagonal scaling': true\n  level 1:\n    'sa: damping factor': 1\n";
  const TemporaryFile file("muelu", typed);
  const Sparse entries = Sparse::diffusion(20);
  for (const std::string& content : {typed, list("MueLu", xml("xml parameter file", "string", file.path()))}) {
    const ParameterList settings = settingsOf(content);
    EXPECT_TRUE(Teuchos::haveSameValuesSorted(settings, settingsOf(clean))) << settings;
    EXPECT_TRUE(solve(entries.fixed(), settings, randomValues(entries.rows, 1)).converged());
  }
  const std::string mistyped = list("smoother: params", xml("chebyshev: degre", "int", "3"));
  for (const auto& [keys, words] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {xml("max level", "int", "3"), {"MueLu has no key", "Did you mean \"max levels\""}},
           {list("level 2", xml("smoother: typ", "string", "ILUT")), {"Did you mean \"smoother: type\""}},
           {xml("max levels", "double", "2.5"), {"whole number"}},
           {xml("smoother: pre or post", "string", "pre and post"), {"\"both\""}},
           {xml("smoother: type", "string", "CHEBYSHEV") + mistyped, {"Did you mean \"chebyshev: degree\""}},
           {list("level 1", mistyped), {"Did you mean \"chebyshev: degree\""}},
           {xml("xml parameter file", "string", "absent.xml"), {"absent.xml"}}}) {
    EXPECT_TRUE(refuses([content = list("MueLu", keys)] { settingsOf(content); }, words));
  }
  const std::string direct = list("MueLu", list("coarse: params", xml("Transpose", "bool", "false")));
  EXPECT_TRUE(settingsOf(direct).sublist("MueLu").sublist("coarse: params").isParameter("Transpose"));
}

HEDRA_TEST(SolversDecks, S6AMistypedKeyIsAnErrorAndAMisplacedOneAWarning) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  const auto making = [&](const ParameterList& settings) { return [&A, settings] { Hedra::Solver<>(A, settings); }; };
  for (const std::string method : {"CG", "GMRES", "BiCGStab", "MINRES"}) {
    EXPECT_TRUE(refuses(making(deck(method).set("Convergence Tolerence", 1e-3)),
                        {"\"Convergence Tolerence\"", "Did you mean \"Convergence Tolerance\""}));
  }
  EXPECT_TRUE(refuses(making(deck("CG", "Jacobi").set("relaxation: sweep", 2)),
                      {"\"relaxation: sweep\"", "Did you mean \"relaxation: sweeps\""}));
  EXPECT_TRUE(refuses(making(deck("GMERS")), {"no method \"GMERS\"", "\"GMRES\""}));
  EXPECT_TRUE(refuses(making(deck("CG", "Jacoby")), {"no preconditioner", "\"Jacobi\""}));
  EXPECT_TRUE(refuses(making(deck("CG").set("Maximum Iterations", 2.5)), {"whole number", "2.5"}));
  EXPECT_TRUE(refuses(making(deck("CG", "None", -1)), {"Convergence Tolerance", "at least 0"}));
  EXPECT_TRUE(refuses(making(deck("CG").set("Residual Scaling", "b")), {"Norm of RHS"}));
  EXPECT_TRUE(refuses(making(ParameterList().set("Linear Solver Type", "AztecOO")), {"AztecOO", "Belos"}));
  ParameterList nested = deck("GMRES", "SCHWARZ");
  nested.sublist("Ifpack2").sublist("inner preconditioner parameters").set("fact: drop tolerence", 0.1);
  EXPECT_TRUE(refuses(making(nested), {"fact: drop tolerance"}));

  const Hedra::Solver<> solver(A, deck("CG", "ILUT").set("Num Blocks", 5).set("fact: level-of-fill", 1));
  ASSERT_EQ(solver.warnings().size(), 2U);
  EXPECT_EQ(solver.warnings()[0], "\"Num Blocks\" does not apply to CG, and is ignored.");
  EXPECT_NE(solver.warnings()[1].find("\"fact: level-of-fill\" does not apply"), std::string::npos);
}

HEDRA_TEST(SolversDecks, WhatIsIgnoredIsNamed) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  ParameterList multigrid = deck("CG", "Jacobi");
  multigrid.sublist("MueLu").set("max levels", 2);
  for (const auto& [settings, words] : std::vector<std::pair<ParameterList, std::string>>{
           {deck("CG", "None").set("relaxation: sweeps", 2), "Ifpack2's keys are ignored"},
           {deck("CG", "Jacobi").set("Prec Type", "ILUT"), "\"Prec Type\" is ignored"},
           {multigrid, "MueLu's keys are ignored"},
           {ParameterList("BiCGStap"), "so GMRES runs"}}) {
    const auto warnings = Hedra::Solver<>(A, settings).warnings();
    EXPECT_TRUE(warnings.size() == 1 && warnings[0].find(words) != std::string::npos) << settings;
  }
  for (const char* name :
       {"ANONYMOUS", "deck", "Solver", "Linear Solver", "Hedra", "Belos", "Settings", "Parameters", "Main"})
    EXPECT_TRUE(Hedra::Solver<>(A, ParameterList(name)).warnings().empty()) << name;
}

HEDRA_TEST(SolversDecks, ABadFileNamesItselfAndTheCause) {
  const auto reading = [](const std::string& content, const std::string& sublist = "") {
    return [=] { settingsOf(content, sublist); };
  };
  const std::string tolerance = xml("Convergence Tolerance", "double", "1e-6");
  EXPECT_TRUE(refuses([] { Hedra::Deck("no such deck.xml").loaded(*world()); }, {"no such deck.xml", "cannot open"}));
  EXPECT_TRUE(refuses(reading(" \n"), {"-deck", "empty"}));
  EXPECT_TRUE(refuses(reading("<ParameterList>\n" + tolerance), {"-deck", "XML"}));
  EXPECT_TRUE(refuses(reading("a: [1\nb"), {"-deck", "YAML"}));
  EXPECT_TRUE(
      refuses(reading(list("a", xml("Convergence Tolerance", "double", "1,5e-6"))), {"must be a number", "1,5e-6"}));
  EXPECT_TRUE(refuses(reading(list("a", tolerance + xml("Convergence Tolerance", "double", "1"))), {"given twice"}));
  EXPECT_TRUE(refuses(reading(list("a", list("Solver", tolerance)), "Solvr"), {"no list at \"Solvr\"", "\"Solver\""}));
  EXPECT_TRUE(refuses(reading(list("a", list("Physics", tolerance))), {"\"Physics\"", "path"}));
  EXPECT_TRUE(refuses(reading(list("a", list("CG", "") + list("MINRES", ""))), {"several methods"}));
  EXPECT_TRUE(refuses(reading(list("a", xml("Solver Type", "string", "GMRES") + list("Block GMRES", tolerance))),
                      {"Make them agree"}));
  EXPECT_TRUE(refuses(reading(std::string("\xFF\xFE<\0", 4)), {"UTF-16"}));
  EXPECT_TRUE(refuses(reading(list("a", xml("Maximum Iterations", "long long", "1,000"))), {"whole number"}));
  EXPECT_TRUE(
      refuses(reading(list("a", "<Parameter name='Verbosity' type='int' value='0'>" + tolerance + "</Parameter>")),
              {"holds others"}));
  for (const char* key : {"Solver Type", "Maximum Iterations"})
    EXPECT_TRUE(refuses(reading(text(key, ":\nVerbosity: 0\n")), {key, "no value"}));
  EXPECT_TRUE(refuses(reading("Implicit Residual Scaling: b\nResidual Scaling: None\n"),
                      {"Implicit Residual Scaling", "one of"}));
  EXPECT_TRUE(refuses(reading("Explicit Residual Scaling: Norm of RHS\nResidual Scaling: None\n"), {"differ"}));
  EXPECT_TRUE(refuses(reading("Write Failed System: run#1/\n"), {"line 1", "# in a value"}));
  EXPECT_TRUE(refuses(reading("Write Failed System: 'a # b'\nSolver Type: 'CG'\n"), {"line 1", "without a #"}));
}

HEDRA_TEST(SolversDecks, ASettingThatTheResidentMethodLacksSelectsTheStockOne) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  const Solved stock = solve(A, deck("GMRES").set("Orthogonalization", "IMGS"), {1, 0, 1});
  EXPECT_TRUE(stock.converged() && stock.method == "PSEUDOBLOCK GMRES" &&
              stock.whyStock.find("Orthogonalization") != std::string::npos);
  EXPECT_EQ(solve(A, deck("Block GMRES").set("Orthogonalization", "DGKS").set("Block Size", 1), {1, 0, 1}).method,
            "HEDRA GMRES");
  EXPECT_TRUE(refuses([&] { solve(A, deck("HEDRA GMRES").set("Block Size", 2), {1, 0, 1}); }, {"Block Size"}));
}

HEDRA_TEST(SolversDecks, BlockJacobiWithoutABlockSizeHasBlocksOfOneRow) {
  const Hedra::FixedMatrix<> A = Sparse::diffusion(6).fixed();
  const Values b = randomValues(36, 1);
  const int pointwise = solve(A, deck("CG", "Jacobi"), b).iterations;
  for (const bool stock : {false, true}) {
    Hedra::Solver<> solver(A, deck("CG", "Block Jacobi").set("Use Stock Preconditioner", stock));
    EXPECT_EQ(solver.hasStockPreconditioner(), stock);
    EXPECT_EQ(solver.effectiveSettings().sublist("Ifpack2").get<int>("partitioner: local parts"), -1);
    EXPECT_NEAR(solve(solver, A.getDomainMap(), b).iterations, pointwise, 1);
  }
  const Hedra::Solver<> ifpack2s(A, deck("CG", "BLOCK RELAXATION"));
  EXPECT_TRUE(ifpack2s.hasStockPreconditioner());
  EXPECT_NE(ifpack2s.warnings().at(0).find("one block"), std::string::npos);
}

HEDRA_TEST(SolversDecks, AFailingSystemIsWrittenOutAndFailsTheSameWay) {
  const TemporaryFile matrix("<&\"A.mtx"), right("<&\"b.mtx"), guess("<&\"x0.mtx"), settings("<&\"deck.xml");
  const std::string prefix = matrix.path().substr(0, matrix.path().size() - 5);
  const ParameterList failing =
      deck("BiCGStab", "Jacobi").set("Maximum Iterations", 3).set("Write Failed System", prefix);
  const Solved first =
      solve(Sparse::diffusion(6, 0.3).fixed(scatteredMap(36, 1)), failing, randomValues(36, 1), randomValues(36, 2));

  const Hedra::FixedMatrix<> A = Hedra::readMatrix(matrix.path(), world());
  const Solved again = solve(A, settings.path(), gathered(Hedra::readVectors(right.path(), A.getRangeMap())),
                             gathered(Hedra::readVectors(guess.path(), A.getRangeMap())));
  EXPECT_TRUE(again.status == Hedra::Status::IterationLimit && near(again.x, first.x, 1e-11));

  std::ostringstream printed;
  Teuchos::writeParameterListToXmlOStream(Hedra::Deck(failing).effectiveSettings(*world()), printed);
  EXPECT_EQ(settingsOf(printed.str()).get<std::string>("Write Failed System"), prefix);
  EXPECT_TRUE(
      refuses([&] { Hedra::Solver<>(A, deck("CG").set("Write Failed System", "no such folder/")); }, {"cannot write"}));
}

HEDRA_TEST(SolversDecks, SettingsThatCrashOrHangTrilinosWorkOrAreRefused) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  const auto stock = [](const char* method) { return deck(method).set("Use Stock Method", true); };
  const auto dgks = ParameterList().set("Orthogonalization", "DGKS").set("Orthogonalization Constant", 0.7);
  for (const ParameterList& settings :
       {stock("GMRES").setParameters(dgks), stock("Block GMRES").setParameters(dgks),
        stock("Block CG").setParameters(dgks), stock("MINRES").set("Output Frequency", 0),
        stock("LSQR").set("Output Frequency", 0), stock("CG").set("Deflation Quorum", -1)}) {
    EXPECT_TRUE(near(solve(A, settings, {1, 0, 1}).x, {1, 1, 1}, 1e-7)) << settings;
  }
  for (const auto& [settings, key, value] :
       {std::tuple{stock("BiCGStab"), "Deflation Quorum", 0},
        {stock("CG"), "Deflation Quorum", -2},
        {stock("MINRES"), "Output Style", 2},
        {stock("TPETRA GMRES S-STEP"), "Step Size", 0},
        {deck("CG", "Chebyshev"), "chebyshev: eigenvalue normalization frequency", 0}}) {
    const ParameterList faulty = ParameterList(settings).set(key, value);
    EXPECT_TRUE(refuses([&] { Hedra::Solver<>(A, faulty); }, {key, "at least"}));
  }
  EXPECT_TRUE(refuses([&] { Hedra::Solver<>(A, deck("GCRODR")); }, {"Num Recycled Blocks", "rows (3)"}));
  EXPECT_TRUE(near(solve(A, deck("GCRODR").set("Num Recycled Blocks", 2), {1, 0, 1}).x, {1, 1, 1}, 1e-7));
}

HEDRA_TEST(SolversDecks, EachOfIfpack2sTypesHasItsKeysCheckedAndConverted) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(12).fixed();
  const Values b = randomValues(12, 1);
  const auto blocks = ParameterList().set("partitioner: local parts", 1).set("relaxation: damping factor", 1);
  std::vector<ParameterList> decks{deck("GMRES", "BANDED RELAXATION").setParameters(blocks),
                                   deck("GMRES", "DENSE BLOCK RELAXATION").setParameters(blocks)};
#ifdef HAVE_IFPACK2_AMESOS2
  ParameterList schwarz = deck("GMRES", "SCHWARZ");
  schwarz.sublist("Ifpack2").set("subdomain solver name", "AMESOS2");
  schwarz.sublist("Ifpack2").sublist("subdomain solver parameters").set("Amesos2 solver name", "KLU2");
  decks.insert(decks.end(),
               {schwarz, deck("GMRES", "AMESOS2"), deck("GMRES", "SPARSE BLOCK RELAXATION").setParameters(blocks),
                deck("GMRES", "BLOCK RELAXATION").setParameters(blocks).set("relaxation: container", "SparseAmesos")});
#endif
  for (ParameterList& settings : decks) {
    // Each rank's block is solved exactly, and the cuts between them are a change of low rank.
    const Solved solved = solve(A, settings, b);
    EXPECT_TRUE(solved.converged() && solved.iterations <= 2 * ranks() - 1) << settings << solved;
    settings.sublist("Ifpack2").set("relaxation: sweep", 1);
    EXPECT_TRUE(refuses([&] { Hedra::Solver<>(A, settings); }, {"Did you mean \"relaxation: sweeps\""}));
  }
}

HEDRA_TEST(SolversDecks, RealSettingsTakeTheTypeOfTheMatrix) {
  ParameterList given = ParameterList().set("ratio", 30.5).set("degree", 3);
  given.sublist("inner").set("damping", 0.25);
  const ParameterList single = Hedra::Detail::withRealsAs<float>(given);
  EXPECT_EQ(single.get<float>("ratio"), 30.5F);
  EXPECT_EQ(single.get<int>("degree"), 3);
  EXPECT_EQ(single.sublist("inner").get<float>("damping"), 0.25F);
  EXPECT_EQ(Hedra::Detail::withRealsAs<double>(single), given);
}

}  // namespace Support
