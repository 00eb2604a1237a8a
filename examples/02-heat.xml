<ParameterList name="Heat">
  <Parameter name="Solver Type" type="string" value="CG"/>
  <Parameter name="Convergence Tolerance" type="double" value="1e-8"/>
  <Parameter name="Maximum Iterations" type="int" value="2000"/>
  <Parameter name="Preconditioner Type" type="string" value="Jacobi"/>
</ParameterList>
